"""Makes docs/commands.md from `--help`. Run it with `make docs`."""

from pathlib import Path

from typer.main import get_command

from docclust.cli import app

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"


def reference():
    group = get_command(app)
    root = group.make_context("docclust", [], resilient_parsing=True, terminal_width=110, max_content_width=110)
    sections = ["# Command reference\n\nGenerated from `--help` by `make docs`.\n"]
    for name, command in group.commands.items():
        text = command.get_help(command.make_context(name, [], parent=root, resilient_parsing=True))
        sections.append(f"## docclust {name}\n\n```text\n{text}\n```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
