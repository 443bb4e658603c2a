import pytest

from hosts.scripted_model import ScriptedModel


@pytest.fixture
def offline(monkeypatch):
    """Keep the host commands that Sapwood itself runs off the network, behind a proxy that refuses everything."""
    with ScriptedModel() as refuser:
        monkeypatch.delenv("https_proxy", raising=False)
        monkeypatch.setenv("HTTPS_PROXY", refuser.url)
        monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
        monkeypatch.setenv("COPILOT_OFFLINE", "true")
        monkeypatch.setenv("COPILOT_AUTO_UPDATE", "false")
        yield
