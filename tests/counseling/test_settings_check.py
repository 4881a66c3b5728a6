"""A mistyped model setting stops Sage at its start, and not in the middle of a chat."""

import pytest

from counseling.apps import check_model_settings

SERVER = {"SAGE_ENDPOINT_URL": "https://models.example.org/v1", "SAGE_CHAT_MODEL": "m"}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SAGE_GOAL_SCORER", "papr"),
        ("SAGE_POLICY", "no-such-policy.safetensors"),
        ("SAGE_ENDPOINT_URL", "models.example.org"),
        ("SAGE_CHAT_MODEL", ""),
        ("SAGE_ENDPOINT_OPTIONS", {"provider": "opnai"}),
        ("SAGE_PRIVATE_ENDPOINTS", ["clinic.example.org/v1"]),
    ],
)
def test_the_one_wrong_setting_is_named(settings, name, value):
    for setting in (SERVER | {name: value}).items():
        setattr(settings, *setting)
    [problem] = check_model_settings()
    assert name in problem.msg
