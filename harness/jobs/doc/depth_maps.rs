use trilane_jobs::{Job, Layer};

fn main() -> trilane_jobs::Result<()> {
    let job = Job::model("scan.ply").with_cameras("transforms.json");
    job.with_layer(Layer::Depth, "depth/{name}.npy").run()
}
