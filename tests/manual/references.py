"""The manual agrees with the programs and with itself: options, links, versions, and the editors' keywords."""
import json
import os
import re
import subprocess
from pathlib import Path

TOP, BUILD = Path(os.environ["top_srcdir"]), Path(os.environ["top_builddir"])
PAGES = [*TOP.glob("*.md"), *TOP.glob("docs/*.md")]
OPTION = r"(?<![\w-])--[a-z][a-z0-9-]*"


def output(program, *arguments):
    return subprocess.check_output([BUILD / program, *arguments], text=True)


def options():
    helps = {"": output("kgenc", "--help")}
    for command in re.findall(r"^  ([a-z]+) ", helps[""], re.MULTILINE):
        helps[command] = output("kgenc", command, "--help")
    man = "".join(page.read_text() for page in TOP.glob("man/*.1")).replace("\\-", "-")
    for option in set(re.findall(OPTION, "".join(helps.values()) + output("kgen-run", "--help"))):
        if not re.search(re.escape(option) + r"(?![\w-])", man):
            yield f"no man page has {option}"
    for page in PAGES:
        for command, rest in re.findall(r"\bkgenc ([a-z]+ |(?=\S+\.kdl))([^`|&#;\n]*)", page.read_text()):
            known = re.findall(OPTION, helps.get(command.strip(), rest))
            for option in set(re.findall(OPTION, rest)) - set(known):
                yield f"{page.name}: kgenc {command}has no {option}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links():
    for page in PAGES:
        prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page.name}: the link to {path}#{anchor} is broken"


def versions():
    version = output("kgenc", "--version").split()[1]
    for name in "CHANGELOG.md", "debian/changelog", "editors/vscode/package.json":
        if version not in (TOP / name).read_text():
            yield f"{name} lacks version {version}"


def keywords():
    words = re.findall(r'^"([a-z]+)"', (TOP / "grammar/kdl.l").read_text(), re.MULTILINE)
    assert len(words) > 25, words
    patterns = json.loads((TOP / "editors/vscode/kgen.tmLanguage.json").read_text())["patterns"]
    vim = (TOP / "editors/vim/syntax/kgen.vim").read_text().split()
    for word in words:
        if word not in vim or not any(re.fullmatch(pattern.get("match", ""), word) for pattern in patterns):
            yield f"an editor does not know the keyword {word}"


faults = [*options(), *links(), *versions(), *keywords()]
assert not faults, "\n" + "\n".join(sorted(faults))
