use trilane_jobs::Job;

fn main() -> trilane_jobs::Result<()> {
    Job::model("part.stl").with_picture("part.png").run()?;
    let preview = Job::model("part.stl").preview()?;
    println!("{} pixels, in {} bytes", preview.size, preview.pixels.len());
    Ok(())
}
