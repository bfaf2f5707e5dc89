"""How the recogniser's libraries are set up. They read their settings once, so each test has a new process."""

import platform
import re
import subprocess
import sys

from tests import servers
from tests.recogniser import MODEL, needs_whisper

pytestmark = needs_whisper


def output_of(script, tmp_path, **variables):
    inherited = servers.environment(data=tmp_path).items()
    env = {name: value for name, value in inherited if "THREADS" not in name and not name.startswith("ORT_")}
    return subprocess.check_output([sys.executable, "-c", script, MODEL], env=env | variables, text=True)


def test_onnx_runtimes_telemetry_is_off_before_it_loads(tmp_path):
    script = """if True:
        import os, sys
        from dispatcher.adaptation.recogniser import model

        def refuse_telemetry(event, arguments):
            if event == "import" and arguments[0] == "onnxruntime":
                assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
                print("checked")

        sys.addaudithook(refuse_telemetry)
        model.load(sys.argv[1], "cpu")
    """
    assert output_of(script, tmp_path).split() == ["checked"]


def test_in_a_service_mkl_has_all_of_the_recognisers_threads(tmp_path):
    script = """if True:
        import os, sys
        from api.cli import serve

        with serve._service(serve.Settings.from_environment()):
            import numpy, threadpoolctl
            from dispatcher.adaptation.recogniser import model

            threadpoolctl.threadpool_limits(1)
            os.cpu_count = lambda: 4
            model.load(sys.argv[1], "cpu").detect_language(numpy.zeros(16_000, numpy.float32))
    """
    # CTranslate2 chooses MKL only on Intel's processors, and MKL uses no more threads than there are cores.
    output = output_of(script, tmp_path, CT2_USE_MKL="1", MKL_DYNAMIC="false", MKL_VERBOSE="1")
    has_mkl = platform.machine() in ("x86_64", "AMD64")
    assert max(map(int, re.findall(r"NThr:(\d+)", output)), default=None) == (2 if has_mkl else None)
