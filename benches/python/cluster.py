"""What Dask costs for each model of a dataset. docs/datasets.md has the method."""

import argparse
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import trilane as tl
from distributed import Client

WORKERS = 2


def start(stack: ExitStack, *arguments: str) -> psutil.Process:
    """The scheduler and each worker have a process, so that their times can be told apart."""
    call = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    process = subprocess.Popen(
        [*call, "--dashboard-address=127.0.0.1:0"], stderr=subprocess.DEVNULL
    )
    stack.callback(process.wait)
    stack.callback(process.terminate)
    return psutil.Process(process.pid)


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=10_000)
    count = parser.parse_args().models
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        model = scratch / "triangle.obj"
        model.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        address, driver = f"tcp://127.0.0.1:{port}", psutil.Process()
        processes = {"driver": driver, "scheduler": start(stack, "scheduler", f"--port={port}")}
        for number in range(WORKERS):
            options = ["--nthreads=1", "--no-nanny", f"--local-directory={scratch}"]
            processes[f"worker {number}"] = start(stack, "worker", address, *options)
        client = stack.enter_context(Client(address))
        client.wait_for_workers(WORKERS)

        resident = []

        def sample(report: tl.DatasetReport) -> None:
            if report.made % (count // 5) == 0:
                resident.append(driver.memory_info().rss / 2**20)

        files = {str(number): model for number in range(count)}
        options = {"views": 1, "size": 8, "mesh": False, "client": client, "progress": sample}
        before, began = [cpu_seconds(it) for it in processes.values()], time.perf_counter()
        report = tl.make_dataset(files, scratch / "views", "mask", **options)
        print(f"{report} in {time.perf_counter() - began:.1f} s")
        for (name, process), earlier in zip(processes.items(), before, strict=True):
            print(f"  {name}: {1000 * (cpu_seconds(process) - earlier) / count:.2f} ms a model")
        print("  the driver's MiB after each fifth:", *(f"{it:.1f}" for it in resident))


if __name__ == "__main__":
    main()
