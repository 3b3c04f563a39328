"""Local servers for the other providers' protocols. Each refuses a request that breaks its rules."""

import hashlib
import json
import re

from tests.support.openai_server import KEY, ModelServer, OpenAIServer, Raw, check_functions, schema_nodes
from tests.support.responses_server import ResponsesServer


class AzureServer(ResponsesServer):
    route = "/openai/v1/responses"

    @property
    def environment(self):
        return {"AZURE_OPENAI_ENDPOINT": f"{self.origin}/", "AZURE_OPENAI_API_KEY": KEY}

    def credential(self, headers):
        return headers.get("api-key", "")

    def accepts(self, credential):
        return credential == KEY


class DatedAzureServer(OpenAIServer):
    route = r"/openai/deployments/test-model/chat/completions\?api-version=2024-10-21"
    credential, accepts = AzureServer.credential, AzureServer.accepts

    @property
    def environment(self):
        return AzureServer.environment.fget(self) | {"AZURE_OPENAI_API_VERSION": "2024-10-21"}


class EntraServer(ResponsesServer):
    """A resource that has keys turned off. `KEY` is the token that signing in gives."""

    route = AzureServer.route

    @property
    def environment(self):
        return {"AZURE_OPENAI_ENDPOINT": f"{self.origin}/openai/v1/", "AZURE_OPENAI_API_KEY": ""}

    def check(self, request, headers):
        assert "api-key" not in headers
        super().check(request, headers)


class CopilotServer(OpenAIServer):
    route = "/chat/completions"

    @property
    def environment(self):
        return {"COPILOT_BASE_URL": self.origin, "COPILOT_TOKEN": KEY}

    def check(self, request, headers):
        assert headers["Copilot-Integration-Id"]
        super().check(request, headers)

    def render(self, reply, request, ending=None):
        """The text and each call are choices of their own."""
        parts = [
            {"content": reply["content"]},
            *({"tool_calls": [call]} for call in reply.get("tool_calls", [])),
        ]
        choices = [{"message": {"role": "assistant"} | p} | self.endings.get(ending, {}) for p in parts]
        return super().render(reply, request) | {"choices": choices}


class GeminiServer(OpenAIServer):
    """Signs each call, and passes its own finish reasons on."""

    route = "/v1beta/openai/chat/completions"
    endings = OpenAIServer.endings | {
        "filtered for recitation": {"finish_reason": "content_filter: RECITATION", "message": None},
        "filtered for safety": {"finish_reason": "SAFETY"},
        "unreadable": {"finish_reason": "function_call_filter: MALFORMED_FUNCTION_CALL"},
    }
    _SIGNATURE = {"extra_content": {"google": {"thought_signature": "c2ln"}}}

    @property
    def environment(self):
        return {"GEMINI_BASE_URL": f"{self.origin}/v1beta/openai/", "GEMINI_API_KEY": KEY}

    def refuse(self, status, message):
        return Raw(status, json.dumps([{"error": {"code": status, "message": message}}]))

    def render(self, reply, request, ending=None):
        calls = [call | self._SIGNATURE for call in reply.get("tool_calls", [])]
        return super().render(reply | ({"tool_calls": calls} if calls else {}), request, ending)

    def check(self, request, headers):
        super().check(request, headers)
        for message in request["messages"]:
            for call in message.get("tool_calls", []):
                assert call["extra_content"] == self._SIGNATURE["extra_content"], "Its signature is missing."


class OpenRouterServer(OpenAIServer):
    """A gateway to a model that signs its reasoning to the conversation so far."""

    route = "/api/v1/chat/completions"
    endings = OpenAIServer.endings | {"refused upstream": {"native_finish_reason": "refusal"}}

    @property
    def environment(self):
        return {"OPENROUTER_BASE_URL": f"{self.origin}/api/v1", "OPENROUTER_API_KEY": KEY}

    def render(self, reply, request, ending=None):
        return super().render(
            reply | {"reasoning_details": self._signed(request["messages"])}, request, ending
        )

    def check(self, request, headers):
        super().check(request, headers)
        for index, message in enumerate(request["messages"]):
            expected = self._signed(request["messages"][:index])
            assert message.get("reasoning_details", expected) == expected, "The history was changed."

    def _signed(self, messages):
        said = json.dumps([(message["role"], message["content"]) for message in messages])
        return [{"type": "reasoning.text", "signature": hashlib.sha256(said.encode()).hexdigest()}]


class AnthropicServer(ModelServer):
    """Its model thinks before each reply, and signs the thought to the conversation so far."""

    route = "/v1/messages"
    endings = {
        "cut": "max_tokens",
        "refused": "refusal",
        "unreadable": "schema_enforcement_failed",
        "paused": "pause_turn",
        "out of context": "model_context_window_exceeded",
    }

    @property
    def environment(self):
        return {"ANTHROPIC_BASE_URL": self.origin, "ANTHROPIC_API_KEY": KEY}

    def credential(self, headers):
        return f"Bearer {headers['x-api-key']}" if "x-api-key" in headers else super().credential(headers)

    def refuse(self, status, message):
        return Raw(status, json.dumps({"type": "error", "error": {"type": "api_error", "message": message}}))

    def schema_of(self, request):
        return request["output_config"]["format"]["schema"]

    def render(self, reply, request, ending=None):
        content = [
            {"type": "thinking", "thinking": "Hm.", "signature": _sign(request, len(request["messages"]))}
        ]
        if reply["content"] is not None:
            content.append({"type": "text", "text": reply["content"]})
        for call in reply.get("tool_calls", []):
            name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
            content.append({"type": "tool_use", "id": call["id"], "name": name, "input": arguments})
        usage = {"input_tokens": 10, "cache_read_input_tokens": 70, "cache_creation_input_tokens": 20}
        return {
            "type": "message",
            "role": "assistant",
            "model": self.snapshot or request["model"],
            "content": content,
            "stop_reason": self.endings.get(ending, "tool_use" if "tool_calls" in reply else "end_turn"),
            "usage": usage | {"output_tokens": 7},
        }

    def check(self, request, headers):
        assert headers["anthropic-version"]
        assert request["max_tokens"] >= 1
        assert None not in request.values()
        assert json.dumps(request).count('"cache_control"') <= 4
        if "format" in request.get("output_config", {}):
            nodes = list(schema_nodes(self.schema_of(request)))
            assert sum(len(n.get("properties", [])) - len(n.get("required", [])) for n in nodes) <= 24
            assert sum("anyOf" in node for node in nodes) <= 16
        else:
            assert all(tool["input_schema"]["type"] == "object" for tool in request.get("tools", []))
        assert len(request["messages"]) % 2, "The user has the last word."
        open_calls = []
        for index, message in enumerate(request["messages"]):
            assert message["role"] == ("user", "assistant")[index % 2]
            blocks = message["content"]
            answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
            leading = [block["tool_use_id"] for block in blocks[: len(open_calls)]]
            assert answered == leading == open_calls, "Each call's result opens the next message."
            open_calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
            assert blocks[-1]["type"] != "thinking"
            for block in blocks:
                if block["type"] == "text":
                    assert block["text"].strip(), "Text may not be blank."
                elif block["type"] == "tool_use":
                    assert re.fullmatch(r"[A-Za-z0-9_-]{1,128}", block["name"])
                    assert isinstance(block["input"], dict)
                elif block["type"] == "thinking":
                    expected = {"type": "thinking", "thinking": "Hm.", "signature": _sign(request, index)}
                    assert block == expected, "The thinking block, or what came before it, was changed."


def _sign(request, length):
    """Thinking blocks and cache marks are no part of what is signed."""
    said = [
        {key: value for key, value in block.items() if key != "cache_control"}
        for message in request["messages"][:length]
        for block in message["content"]
        if block["type"] != "thinking"
    ]
    return hashlib.sha256(json.dumps([request["system"], request.get("tools"), said]).encode()).hexdigest()


class OllamaServer(ModelServer):
    route = "/api/chat"
    endings = {
        "cut": {"done_reason": "length"},
        "unfinished": {"done": False},
        "unloaded": {"done_reason": "unload"},
    }

    @property
    def environment(self):
        return {"OLLAMA_HOST": self.origin.removeprefix("http://"), "OLLAMA_API_KEY": KEY}

    def refuse(self, status, message):
        return Raw(status, json.dumps({"error": message}))

    def schema_of(self, request):
        return request["format"]

    def render(self, reply, request, ending=None):
        functions = [call["function"] for call in reply.get("tool_calls", [])]
        calls = [{"function": f | {"arguments": json.loads(f["arguments"])}} for f in functions]
        message = reply | {"content": reply["content"] or "", "tool_calls": calls}
        return {
            "message": message,
            "done": True,
            "done_reason": "stop",
            "prompt_eval_count": 100,
            "eval_count": 7,
        } | self.endings.get(ending, {})

    def check(self, request, headers):
        assert request["stream"] is False, "It streams unless told otherwise."
        assert not request.keys() & {"temperature", "top_p", "num_ctx"}, "These count only in options."
        tokens = len(json.dumps([request["messages"], request["tools"]])) / 3
        assert tokens <= request["options"].get("num_ctx", 4096), "Old turns would be dropped in silence."
        if request["tools"]:
            check_functions(request["tools"])
        open_calls = []
        for message in request["messages"]:
            assert "images" not in message
            if message["role"] == "tool":
                assert message["tool_name"] == open_calls.pop(0)
            else:
                assert not open_calls, "Every tool call must be answered."
                functions = [call["function"] for call in message.get("tool_calls", [])]
                assert all(isinstance(function["arguments"], dict) for function in functions)
                open_calls = [function["name"] for function in functions]
