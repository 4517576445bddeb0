import inspect
import linecache

from proofs_check.running.workers.parcel import pack, unpack


def test_a_function_of_a_notebook_travels_with_its_source(monkeypatch):
    source, cell = "def double(x):\n    return 2 * x\n", {"__name__": "cell"}
    monkeypatch.setattr(linecache, "cache", {"<cell 1>": (0, None, source.splitlines(True), "<cell 1>")})
    exec(compile(source, "<cell 1>", "exec"), cell)
    parcel = pack(cell["double"])
    linecache.cache.clear()
    double = unpack(parcel)
    assert (double(2), inspect.getsource(double)) == (4, source)
