"""Running `kprof inspect`, and making up logs for it."""

import json

FIGURES = {
    "registers": "launch__registers_per_thread",
    "shared": "launch__shared_mem_per_block_static",
    "local": "launch__local_mem_per_thread",
    "spill_stores": "launch__spill_store_bytes",
    "spill_loads": "launch__spill_load_bytes",
    "occupancy": "sm__maximum_warps_per_active_cycle_pct",
    "block": "launch__block_size",
}


def inspect(kprof, *arguments, **options):
    return json.loads(kprof("inspect", "--format", "json", *arguments, **options).stdout)


def figures(report, *names, by="mangled"):
    """Those figures of each record, by its kernel and architecture. One that is absent is None."""
    return {
        (report["kernels"][record["launch"]["kernel"]][by], record["labels"]["arch"]): tuple(
            record["values"].get(FIGURES[name]) for name in names
        )
        for record in report["records"]
    }


def entry(symbol, registers, arch="sm_90", stack=0, stores=0, loads=0, shared=0):
    """What `ptxas -v` prints for one kernel."""
    extra = f", {stack} bytes cumulative stack size" * (stack > 0) + f", {shared} bytes smem" * (shared > 0)
    return (
        f"ptxas info    : Compiling entry function '{symbol}' for '{arch}'\n"
        f"ptxas info    : Function properties for {symbol}\n"
        f"    {stack} bytes stack frame, {stores} bytes spill stores, {loads} bytes spill loads\n"
        f"ptxas info    : Used {registers} registers, used 1 barriers{extra}\n"
    )
