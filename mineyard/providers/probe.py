"""A short request that shows whether a model can play with its settings, before an episode is paid for."""

from dataclasses import replace

from mineyard.core.actions import ActionSpec
from mineyard.errors import ProviderError
from mineyard.providers.client import ModelClient
from mineyard.providers.provider import Conversation
from mineyard.providers.tool_format import offered, reply_form

PROBE = "This is a check of the connection. Call stop."
PROBE_TOOL = ActionSpec("stop", "End the check.", {"type": "object", "properties": {}})
_ADVICE = "Use the mode json_schema, which needs no tool calling."


def probe_model(client: ModelClient) -> None:
    """Raises `ProviderError` if the server refuses the settings, or drops the tools."""
    mode = client.chosen.mode
    instructions = reply_form([PROBE_TOOL], mode)
    check = Conversation(instructions, offered([PROBE_TOOL], mode), [], PROBE)
    try:
        reply = client.complete(check)
    except ProviderError as error:
        if mode == "tools" and any(
            word in str(error).lower() for word in ("tools", "tool use", "tool choice")
        ):
            raise ProviderError(f"{error} {_ADVICE}") from None
        raise
    if mode != "tools" or reply.calls or reply.ending not in ("complete", "cut"):
        return
    # The model may just be weak. If the tools reached it, the same request without them is shorter.
    bare = client.complete(replace(check, tools=[])).tokens if reply.tokens else None
    if not (reply.tokens and bare and bare.input < reply.tokens.input):
        why = "they add no tokens to a request" if bare else "no token count shows that they arrive"
        raise ProviderError(
            f"{client.spec} made no tool call, and its server seems to drop the tools: {why}. {_ADVICE}"
        )
