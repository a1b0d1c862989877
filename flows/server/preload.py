"""What every flow run needs, loaded once by the process from which each is forked."""

import gc
import importlib

gc.disable()
for _module in (
    "sourcemark.flows.deployed",
    "sourcemark.batches.dispatcher",
    "prefect.flow_engine",
    "genai_prices.data",
    "fastapi",  # which Prefect imports only once a flow runs
):
    importlib.import_module(_module)
gc.freeze()  # a collection would touch every object, and so copy its page into each fork
gc.enable()
