"""The protocol, on a thread of its own. Tools run one at a time on the main thread, which OpenGL belongs to."""

import asyncio
import base64
import json
import sys
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import redirect_stdout, suppress
from importlib.metadata import version
from queue import SimpleQueue
from threading import Thread
from typing import Any

from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from ...authoring.agent.reference import op_table
from ...authoring.agent.workspace import Workspace
from ...mir.ops import OPS
from ...workflows.preview import IllustratedReport
from .descriptions import INSTRUCTIONS, OPS_URI, TOOLS
from .tools import answer

_Call = tuple[str, dict[str, Any], Future[IllustratedReport]]


def serve(workspace: Workspace) -> None:
    """Until the client closes standard input."""
    calls = SimpleQueue[_Call | None]()

    def listen() -> None:
        try:
            asyncio.run(_speak(_server(calls.put)))
        finally:
            calls.put(None)

    Thread(target=listen, daemon=True).start()
    while call := calls.get():
        tool, arguments, future = call
        if not future.cancelled():
            with suppress(InvalidStateError):  # It was cancelled as it ran.
                future.set_result(answer(workspace, tool, arguments))


async def _speak(server: Server[Any]) -> None:
    # The SDK points descriptor 1 at standard error, for native code and children. Python's buffer would outlast that.
    async with stdio_server() as (reading, writing):
        with redirect_stdout(sys.stderr):
            await server.run(reading, writing, server.create_initialization_options())


def _server(submit: Callable[[_Call], None]) -> Server[Any]:
    """The low-level one, because `MCPServer` answers bad arguments in prose of its own, with no diagnostics."""

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(TOOLS.values()))

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"The tools are {', '.join(TOOLS)}.")
        submit((params.name, params.arguments or {}, future := Future[IllustratedReport]()))
        return _result(await asyncio.wrap_future(future))

    async def list_resources(context: object, params: object) -> types.ListResourcesResult:
        what = "Every op of a scene, with its inputs and attributes. `describe` says what each attribute means."
        ops = types.Resource(uri=OPS_URI, name="ops", description=what, mime_type="text/plain")
        return types.ListResourcesResult(resources=[ops])

    # Clients ask for these as they connect, and some drop a server that answers with an error.
    async def list_templates(context: object, params: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def list_prompts(context: object, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[])

    async def read_resource(context: object, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        if params.uri != OPS_URI:
            raise MCPError(types.INVALID_PARAMS, f"The only resource is {OPS_URI}.")
        ops = types.TextResourceContents(
            uri=OPS_URI, mime_type="text/plain", text=op_table(OPS.values(), meanings=False)
        )
        return types.ReadResourceResult(contents=[ops])

    return Server(
        "magicengine",
        version=version("magicengine"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_list_prompts=list_prompts,
        on_read_resource=read_resource,
    )


def _result(given: IllustratedReport) -> types.CallToolResult:
    text = given.report.to_json().encode("utf-8", "replace").decode()  # A file's name need not be valid Unicode.
    content: list[types.ContentBlock] = [types.TextContent(text=text)]
    if given.png:
        content.append(types.ImageContent(data=base64.b64encode(given.png).decode(), mime_type="image/png"))
    return types.CallToolResult(content=content, structured_content=json.loads(text), is_error=not given.report.ok)
