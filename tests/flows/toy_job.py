"""A job that uses a Runner as the library does. As a script it prints what it saw, as JSON."""

import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

import psutil

from gazerange.errors import InputError
from gazerange_flows.flows import run_flow


def square(number):
    from prefect.runtime import task_run

    if number < 0:
        raise InputError(f"{number} is negative")
    return {"square": number**2, "task": task_run.name, "pid": os.getpid()}


def job(runner):
    from prefect.runtime import flow_run

    unpicklable = threading.Lock()

    def recording(numbers):
        try:
            return runner.call("P{1}", lambda: unpicklable and list(runner.map(square, numbers)))
        except InputError as error:
            return str(error)

    with ThreadPoolExecutor(runner.concurrency) as pool:
        calls = [pool.submit(copy_context().run, recording, numbers) for numbers in ([2, -1], [3, 1, 2])]
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [connection for process in processes for connection in process.net_connections()]
    return {
        "flow": flow_run.flow_name,
        "pid": os.getpid(),
        "results": [call.result() for call in calls],
        "listening": sorted({socket.laddr.ip for socket in sockets if socket.status == "LISTEN"}),
    }


if __name__ == "__main__":
    print(json.dumps(run_flow("toy", job, workers=int(sys.argv[1]))))
