"""Gives the site the repository's own layout, so that each link works in both."""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
CONTENT = (
    "*.md",
    "LICENSE",
    "docs/*.md",
    "docs/*.css",
    "docs/images/*",
    "config/*",
    "examples/*.*",
)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Takes the content from the repository's root, and makes a page of each example."""
    site = [file for file in files if file.src_dir != config.docs_dir]  # the theme's
    for path in (path for pattern in CONTENT for path in sorted(ROOT.glob(pattern))):
        name = path.relative_to(ROOT).as_posix()
        if path.suffix == ".py":
            page = f"# {path.name}\n\n```python\n{path.read_text('utf-8')}```\n"
            site.append(File.generated(config, f"{name}.md", content=page))
        else:
            site.append(File(name, str(ROOT), config.site_dir, config.use_directory_urls))
    return Files(site)


def on_page_markdown(markdown: str, **_: object) -> str:
    """Leads the links to an example to its page."""
    return re.sub(r"(examples/\w+\.py)\)", r"\1.md)", markdown)
