"""A local server with both of OpenAI's APIs, which refuses tools on Chat Completions as OpenAI does."""

import hashlib
import json
import re

from tests.support.openai_server import ModelServer, OpenAIServer, Raw, check_schema, failure

NO_TOOLS_HERE = (
    "Function tools with reasoning_effort are not supported for {} in /v1/chat/completions. "
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
)


class ResponsesServer(ModelServer):
    """Its model reasons before each reply, and wants that reasoning back with the item that it led to."""

    route = "/v1/responses"
    environment = OpenAIServer.environment
    endings = {
        "cut": {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}},
        "filtered": {"status": "incomplete", "incomplete_details": {"reason": "content_filter"}},
        "failed": {"status": "failed", "error": {"code": "server_error", "message": "It broke."}},
        "unfinished": {"status": "in_progress"},
        "refused": {
            "output": [
                {"type": "message", "role": "assistant", "content": [{"type": "refusal", "refusal": "No."}]}
            ]
        },
    }
    turned_away = 0

    def answer(self, path, headers, body):
        if path.partition("?")[0].endswith("/chat/completions") and self.accepts(self.credential(headers)):
            self.turned_away += 1
            return self.turn_away(json.loads(body)["model"])
        return super().answer(path, headers, body)

    def turn_away(self, model):
        return failure(400, NO_TOOLS_HERE.format(model))

    def schema_of(self, request):
        return request["text"]["format"]["schema"]

    def render(self, reply, request, ending=None):
        items = [
            {"type": "function_call", "id": f"fc_{call['id']}", "call_id": call["id"], **call["function"]}
            for call in reply.get("tool_calls", [])
        ]
        if reply["content"] is not None:
            text = {"type": "output_text", "text": reply["content"], "annotations": []}
            message = {"type": "message", "id": f"msg_{len(request['input'])}", "role": "assistant"}
            items.insert(0, message | {"phase": "commentary", "content": [text]})
        cache = {"cached_tokens": 70, "cache_write_tokens": 20}
        return {
            "object": "response",
            "model": self.snapshot or request["model"],
            "status": "completed",
            "error": None,
            "output": [_reasoning(items[0]["id"] if items else ""), *items],
            "usage": {"input_tokens": 100, "input_tokens_details": cache, "output_tokens": 7},
        } | self.endings.get(ending, {})

    def check(self, request, headers):
        known = {"model", "input", "instructions", "tools", "text", "store", "include", "reasoning"}
        assert request.keys() <= known | {"temperature", "top_p", "max_output_tokens"}
        assert (request["store"], request["include"]) == (False, ["reasoning.encrypted_content"])
        if "text" in request:
            check_schema(request["text"]["format"])
        for tool in request.get("tools", []):
            assert (tool["type"], tool["strict"], tool["parameters"]["type"]) == ("function", False, "object")
            assert re.fullmatch(r"[\w-]{1,64}", tool["name"])
        open_calls, items = [], request["input"]
        for before, item, after in zip([{}, *items], items, [*items[1:], {}], strict=False):
            kind = item.get("type", "message")
            if kind == "reasoning":
                assert item == _reasoning(after.get("id")), "It was altered, or lacks its following item."
            elif kind == "function_call_output":
                open_calls.remove(item["call_id"])
            elif kind == "function_call":
                assert "type" in before, "A call was sent without its reasoning item."
                assert re.fullmatch(r"[\w-]{1,64}", item["name"])
                open_calls.append(item["call_id"])
            else:
                assert item["role"] == "assistant" or not open_calls, "No tool output found for a call."
                assert "id" not in item or item["phase"] == "commentary"
        assert not open_calls, "No tool output found for a call."


def _reasoning(leads_to):
    secret = hashlib.sha256(f"for {leads_to}".encode()).hexdigest()
    return {"type": "reasoning", "id": f"rs_{secret[:8]}", "summary": [], "encrypted_content": secret}


class CopilotResponsesServer(ResponsesServer):
    route = "/responses"

    @property
    def environment(self):
        return {"COPILOT_BASE_URL": self.origin, "COPILOT_TOKEN": super().environment["OPENAI_API_KEY"]}

    def turn_away(self, model):
        message = f'model "{model}" is not accessible via the /chat/completions endpoint'
        return Raw(400, json.dumps({"error": {"message": message, "code": "unsupported_api_for_model"}}))
