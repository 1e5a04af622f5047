"""A client of the real `me mcp`, for one call from a shell, or for a model behind an endpoint."""

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mcp import Client, MCPError, StdioServerParameters

from magicengine.authoring.generate.providers.apis import OPENAI
from magicengine.authoring.generate.providers.connect import endpoint_of, post
from magicengine.cli.server.descriptions import INSTRUCTIONS

MOST_TURNS = 30


def connected(root: Path) -> Client:
    """With no grants."""
    me = str(Path(sys.executable).with_name("me"))
    environment = {key: value for key, value in os.environ.items() if key != "ME_VAULT"}
    return Client(StdioServerParameters(command=me, args=["mcp", str(root)], env=environment))


async def call(client: Client, tool: str, arguments: Mapping[str, Any]) -> tuple[str, str | None]:
    """Its text, and its PNG in Base64."""
    try:
        text, *images = (await client.call_tool(tool, dict(arguments))).content
    except MCPError as error:
        return str(error), None
    return text.text, images[0].data if images else None


async def attempt(root: Path, prompt: str, url: str, model: str, sees: bool) -> None:
    """A conversation by OpenAI's Chat Completions, until the model calls no tool. Raises `InputError`."""
    endpoint = endpoint_of(OPENAI, url, os.environ)
    messages: list[Any] = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": prompt}]
    async with connected(root) as client:
        functions = [
            {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
            for tool in (await client.list_tools()).tools
        ]
        body = {"model": model, "messages": messages, "tools": [{"type": "function", "function": f} for f in functions]}
        for _ in range(MOST_TURNS):
            messages.append(reply := json.loads(post(endpoint, OPENAI.headers, body))["choices"][0]["message"])
            if not reply.get("tool_calls"):
                return
            images = []
            for asked in reply["tool_calls"]:
                try:
                    text, png = await call(
                        client, asked["function"]["name"], json.loads(asked["function"]["arguments"])
                    )
                except (ValueError, TypeError):
                    text, png = "The arguments must be a JSON object.", None
                messages.append({"role": "tool", "tool_call_id": asked["id"], "content": text})
                if png and sees:
                    images.append({"type": "image_url", "image_url": {"url": f"data:image/png;base64,{png}"}})
            if images:  # A tool's message holds only text.
                messages.append({"role": "user", "content": images})
