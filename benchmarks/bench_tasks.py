"""Twenty graded tasks for an agent that has only the tools of `me mcp`. See docs/guides/agent-tasks.md.

With no command, it tests the judges: each must pass its solution, and fail no answer, a cheat and unpatched files.
"""

import argparse
import asyncio
import base64
import json
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from tasks import places, scenes
from tasks.client import attempt, call, connected
from tasks.judging import Project, Task, Wrong, completed, set_up, verdict

FIRST = ".first-verdicts.json"
TASKS = {task.name: task for task in sorted([*scenes.TASKS, *places.TASKS], key=lambda task: task.grade)}


def chosen(names: Sequence[str], folder: Path | None = None) -> list[Task]:
    """With no names, all those that are set up in the folder."""
    there = [name for name in TASKS if folder is None or (folder / name).is_dir()]
    if unknown := [name for name in names if name not in there] or ([] if there else ["any task"]):
        sys.exit(f"There is no {unknown[0]}{f' in {folder}' if folder else ''}. The tasks are: {', '.join(TASKS)}")
    return [TASKS[name] for name in names or there]


def setup(args: argparse.Namespace) -> None:
    tasks = chosen(args.tasks)
    if taken := [args.folder / task.name for task in tasks if (args.folder / task.name).exists()]:
        sys.exit(f"{taken[0]} exists already. Name another folder.")
    for task in tasks:
        set_up(task, args.folder / task.name)
        print(f"{args.folder / task.name} (grade {task.grade}): {task.prompt}")


async def tools(args: argparse.Namespace) -> None:
    async with connected(args.project) as client:
        print(client.instructions)
        for tool in (await client.list_tools()).tools:
            print(f"\n## {tool.name}\n{tool.description}\n{json.dumps(tool.input_schema)}")


async def one_call(args: argparse.Namespace) -> None:
    try:
        arguments = dict(json.loads(sys.stdin.read() if args.arguments == "-" else args.arguments))
    except (ValueError, TypeError) as error:
        sys.exit(f"The arguments must be a JSON object: {error}")
    async with connected(args.project) as client:
        text, png = await call(client, args.tool, arguments)
    print(text)
    (log := args.project / ".calls").mkdir(exist_ok=True)
    record = log / f"{len(list(log.glob('*.json'))) + 1:03}.json"
    record.write_text(json.dumps({"tool": args.tool, "arguments": arguments, "reply": text}), "utf-8")
    if png:
        record.with_suffix(".png").write_bytes(base64.b64decode(png))
        print(f"image: {record.with_suffix('.png')}")


async def by_endpoint(args: argparse.Namespace) -> None:
    for task in chosen(args.tasks, args.folder):
        await attempt(args.folder / task.name, task.prompt, args.endpoint, args.model, not args.no_images)
    judge(args)


def judge(args: argparse.Namespace) -> None:
    """The first verdict on each task is kept, since a second try has had the judge's reason."""
    tasks, record = chosen(args.tasks, args.folder), args.folder / FIRST
    first, failed = json.loads(record.read_bytes()) if record.exists() else {}, False
    for task in tasks:
        why = verdict(task, args.folder / task.name)
        first.setdefault(task.name, why is None)
        failed |= why is not None
        print(f"{'FAIL' if why else 'pass'}  {task.name} (grade {task.grade}){f': {why}' if why else ''}")
    record.write_text(json.dumps(first, indent=1), "utf-8")
    print(f"{sum(first.values())} of the {len(first)} judged so far passed at the first try. The target is 80%.")
    sys.exit(failed)


def faults_of_judge(task: Task, folder: Path) -> list[str]:
    faults = []
    for name, patches in (("no answer", ()), ("the cheat", task.cheat), ("the solution", task.solution)):
        set_up(task, root := folder / name)
        for number, patch in enumerate(patches):
            Project(root).ask("patch", **completed(root, patch, f"patch-{number}"))
        if ((why := verdict(task, root)) is None) != (name == "the solution"):
            faults.append(f"it refuses {name}: {why}" if why else f"it passes {name}")
    shutil.rmtree(folder / "the solution" / ".magicengine")
    if verdict(task, folder / "the solution") is None:
        faults.append("it passes files that no patch wrote")
    return faults


def test_judges(args: argparse.Namespace) -> None:
    failed = False
    for task in chosen(args.tasks):
        with TemporaryDirectory() as folder:
            try:
                faults = faults_of_judge(task, Path(folder).resolve())
            except Wrong as wrong:
                faults = [str(wrong)]
        failed |= bool(faults)
        print(f"{task.name} (grade {task.grade}): {'; '.join(faults) or 'the judge is sound'}", flush=True)
    sys.exit(failed)


def folder(text: str) -> Path:
    return Path(text).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.set_defaults(run=test_judges, tasks=[])
    commands = parser.add_subparsers()

    def command(name: str, run: object, summary: str, *arguments: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary)
        added.set_defaults(run=run)
        for each in arguments:
            added.add_argument(each, **{"nargs": "*"} if each == "tasks" else {"type": folder})
        return added

    command("setup", setup, "make a project for each task, and print what it asks", "folder", "tasks")
    command("tools", tools, "print what the server tells a client", "project")
    calling = command("call", one_call, "call one tool of the server", "project")
    calling.add_argument("tool")
    calling.add_argument("arguments", nargs="?", default="{}", help="a JSON object, or - for standard input")
    command("judge", judge, "judge the answers", "folder", "tasks")
    asking = command("attempt", by_endpoint, "have a model try the tasks, and judge them", "folder", "tasks")
    asking.add_argument("--endpoint", required=True, help="a server with OpenAI's API; the key is OPENAI_API_KEY")
    asking.add_argument("--model", required=True)
    asking.add_argument("--no-images", action="store_true", help="for a model that cannot see")
    command("test", test_judges, "test the judges", "tasks")
    args = parser.parse_args()
    if asyncio.iscoroutine(running := args.run(args)):
        asyncio.run(running)


if __name__ == "__main__":
    main()
