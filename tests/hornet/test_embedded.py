import re
import subprocess

import pytest

from orchestrator.submission.endpoints import Endpoint
from tests.helpers import COMMAND
from tests.hornet.rest import SCORE, Api, RestChecks


class TestEmbeddedNode(RestChecks):
    @pytest.fixture(scope="class")
    @classmethod
    def api(cls):
        serve = ["serve", "--port", "0", "--pow-score", str(SCORE), "--set", "tips.selector=uniform"]
        with subprocess.Popen([*COMMAND, *serve], stdout=subprocess.PIPE, text=True) as node:
            try:
                yield Api(Endpoint(re.search(r"http://[\d.:]+", node.stdout.readline())[0]))
            finally:
                node.terminate()
