"""A student's page of feedback. It names no other student, and what the student wrote is only ever text."""

import hashlib
import re
from html import escape

from markdown_it import MarkdownIt

from teachkit.exercises.variants import Question
from teachkit.experiments import pages
from teachkit.homework.marking import Mark, Paper

MOST_CELLS = 10  # that failed, and are shown
MOST_LINES = 12  # of each
# A question's text comes back in the student's notebook, so it may bring no HTML and fetch no picture.
MARKDOWN = MarkdownIt("js-default").disable("image")
STYLE = """<style>
body { max-width: 760px; overflow-wrap: anywhere; }
h2 { display: flex; justify-content: space-between; gap: 16px; margin: 1.4em 0 0; font-size: 20px; }
h2 span:last-child { flex: none; }
.right { border-color: #007a5a; } .right b { color: #007a5a; }
.wrong { border-color: #a12b00; } .wrong b { color: #a12b00; }
blockquote p { margin: 4px 0; }
</style>"""


def file_name(student: str) -> str:
    """The id itself, if every system takes it as a file's name."""
    if re.fullmatch(r"(?i)(?!(con|prn|aux|nul|com\d|lpt\d)\b)\w[\w.@ -]{0,60}", student):
        return f"{student}.html"
    words = "_".join(re.findall(r"[^\W_]+", student))[:40]
    return f"{words}_{hashlib.sha256(student.encode()).hexdigest()[:8]}.html"


def page(name: str, questions: dict[str, Question], student: str, paper: Paper) -> bytes:
    most = sum(question.points for question in questions.values())
    body = [STYLE, f"<h1>Homework {escape(name.replace('_', ' '))}: {_score(paper.total, most)}</h1>"]
    body.append(f"<p>For <bdi>{escape(student)}</bdi>. {escape(paper.remark)}</p>")
    for number, (each, mark) in enumerate(paper.marks.items(), start=1):
        body.append(f"<h2><span>{number}. {escape(questions[each].title)}</span> ")
        body.append(f"<span>{_score(mark.points, questions[each].points)}</span></h2>")
        body.append(MARKDOWN.render(mark.text) + _verdict(mark))
    if paper.failures:
        body.append("<h2>Cells that failed</h2><p>Each cost only the answers that depend on it.</p>")
    for cell, failure in paper.failures[:MOST_CELLS]:
        lines = [line[:200] for line in cell.strip().splitlines()]
        code = "\n".join(lines[:MOST_LINES] + ["…"] * (len(lines) > MOST_LINES))
        body.append(f'<div class="highlight"><pre>{escape(code)}</pre></div>')
        body.append(f'<p class="failed">This cell {escape(failure)}</p>')
    if len(paper.failures) > MOST_CELLS:
        body.append(f"<p>So did {len(paper.failures) - MOST_CELLS} more.</p>")
    return pages.page(f"{name}: {student}", f"<main>{''.join(body)}</main>").encode(errors="replace")


def _score(points: float | None, most: float) -> str:
    return "not marked" if points is None else f"{points:g} of {most:g}"


def _verdict(mark: Mark) -> str:
    is_right = mark.words == "Right!"
    opening, colon, rest = mark.words.partition(":")
    lines = [f"Your answer: <code>{escape(mark.given)}</code>"] * bool(mark.given)
    lines.append(f"<b>{escape(opening)}{colon}</b>{escape(rest)}")
    lines += [f"The right answer: <code>{escape(mark.right)}</code>"] * bool(mark.right and not is_right)
    look = "right" if is_right else "" if mark.points is None else "wrong"
    return f'<blockquote class="{look}">{"".join(f"<p>{line}</p>" for line in lines)}</blockquote>'
