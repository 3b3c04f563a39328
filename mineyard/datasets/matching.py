"""Maps a plan in free text to skills. A step counts by what it says to do, not by what it mentions."""

import difflib
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from mineyard.datasets.phrases import OBJECTS, VERBS
from mineyard.datasets.vocabulary import MAX_NAME_LENGTH, MAX_PLAN_STEPS, Plan, canonical_step, tidy_name
from mineyard.skills.table import SKILLS

MAX_ANSWER_LENGTH = 16_000
_MAX_CLAUSE_LENGTH = 40
_NEAR_SPELLING = 0.85
_NUMBERED = re.compile(r"[#*\s]{0,8}(?:step\s*\d+\s*[.):-]?|\d+[.)](?!\d))\s*", re.I)
_BULLETED = re.compile(r"\s*[-*+\u2022]\s+")
_HEADING = re.compile(r"\**([^*:.]{3,80})(?:\*\*:?|:)(?:\*\*)?(?:\s|$)")
_SENTENCE = re.compile(r"[.!?;](?:\s|$)|\n|-+>|\u2192")
_CLAUSE = re.compile(r"(,|\b(?:and|then|or|but|nor|instead(?! of))\b)")
_DENIAL = re.compile(
    r"\b(?:not|never|no|cannot|\w+n't|dont|avoid(?:ing)?(?!.*\b(?:tnt|pressure plate))|skip|refrain|without"
    r"|instead of|rather than)\b"
)
_OF_ONE_CLAUSE = ("without", "instead", "rather")
_CONDITION = re.compile(r"\s*(?:if|once|when|after|since|as|because|unless|to|in order to)\b")
_STATEMENT = re.compile(r"\b(?:is|are|which|this will)\b")
_UNWANTED = (
    r"(?:(?:not|n't|no longer) (?:needed|necessary|required|recommended|advised|advisable|possible|worth it)"
    r"|unnecessary|unneeded|pointless|impossible|(?:best |to be )?(?:avoided|skipped))"
)
_VERDICT = rf"(?:is|are|(?:should|must|can|would) be) ?{_UNWANTED}|(?:should|must)(?: not|n't) be done"
_NEEDLESS = re.compile(rf"\b(?:{_VERDICT})")
_REASON = re.compile(r"\b(?:as|since|because|but)\b")
_REMARK = re.compile(r"[:(),.;!\n\u2013\u2014]|\s-+\s|\*\*")
_THIS = r"(?:(?:this|that)(?: step| one)?|it)"
_REFUSAL = re.compile(
    rf"(?:but )?(?:(?:{_THIS} |which )?(?:{_VERDICT}|{_UNWANTED})|(?:skip|avoid|ignore|omit)(?: {_THIS})?"
    rf"|(?:you )?(?:do not|don't|never|should not|shouldn't|no need)(?: to)?(?: do {_THIS}| bother)?)"
    r"(?: here| now| yet| at all| for now| (?:in|for) this \w+)?(?: (?:as|since|because|and) .*)?"
)
_THOUGHT = re.compile(r"<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)", re.I | re.S)
_END_OF_THOUGHT = re.compile(r"</think(?:ing)?>", re.I)
_ASIDE = re.compile(r"\b(?:using|with|from|by|which|that|so|if|when|where|until|while|near|out of)\b")
_ASIDE_OF_MAKING = re.compile(r"\b(?:for|in|on|at(?! least| most)|(?<!up )to)\b")
_NOUNS = re.compile(r"crafting (?:table|grid|menu|recipe)|building (?:block|material)|mine shaft")
_PICKAXE = re.compile(r"\b(a|an|the|your|basic|new) pickaxe")
_MATERIAL = re.compile(r"diamond|iron|stone|wood")
_PAIRS = {("craft_planks", "craft_sticks"): "craft_planks_and_sticks"}


class Matched(NamedTuple):
    """The skills that were read from a text."""

    plan: Plan
    steps: int
    """How many the text has."""
    unmatched: int
    """How many of them name no skill. They are left out of the plan."""


def match_answer(text: str, prompt: str = "") -> Matched:
    """Reads a plan of skills from a model's answer in prose.

    Lines that repeat the prompt are ignored. Steps in a row that describe one skill count once.
    """
    # Some chat templates open the thought themselves, so the answer has only its end.
    text = _END_OF_THOUGHT.split(_THOUGHT.sub("\n", text))[-1]
    echoes = {line.strip() for line in prompt.splitlines()}
    lines = [
        line for line in text[:MAX_ANSWER_LENGTH].splitlines() if line.strip() and line.strip() not in echoes
    ]
    found = [match_step(step) for step in _steps(lines)]
    plan: list[str] = []
    for skill, _ in groupby(skill for skills in found for skill in skills):
        if plan and (macro := _PAIRS.get((plan[-1], skill))):
            plan[-1] = macro
        else:
            plan.append(skill)
    return Matched(tuple(plan[:MAX_PLAN_STEPS]), len(found), found.count(()))


def _steps(lines: list[str]) -> list[str]:
    """The items of the list, each with what is indented under it; with no list, the sentences."""
    if len(lines) == 1:
        lines = re.split(r"\s(?=\d{1,2}[.)]\s+[A-Za-z*])", lines[0])
    for marker in (_NUMBERED, _BULLETED):
        steps: list[str] = []
        for line in lines:
            if found := marker.match(line):
                steps.append(line[found.end() :])
            elif steps and (line[0].isspace() or _BULLETED.match(line)):
                steps[-1] += "\n" + line.strip()
        if steps:
            return steps
    return [sentence for sentence in _SENTENCE.split("\n".join(lines)) if sentence.strip()]


def match_step(text: str) -> Plan:
    """The skills that one step's heading, or else its first sentence, describes.

    What follows that only explains the step.
    """
    text = text.lower().replace("\u2019", "'").replace("minecraft:", "")
    if _is_taken_back(text):
        return ()
    if material := _MATERIAL.search(text):
        text = _PICKAXE.sub(rf"\1 {material[0]} pickaxe", text)
    heading = _HEADING.match(text)
    parts = [heading[1], text[heading.end() :]] if heading else [text]
    for part in parts:
        plain = re.sub(r"\([^()]*\)|[*`\"\[\]]", " ", part).strip()
        sentences = _SENTENCE.split(plain)
        if (named := canonical_step(tidy_name(sentences[0][:MAX_NAME_LENGTH]))) in SKILLS and len(plain) > 3:
            return (named,)
        # After a refusal, the next sentence may say what to do instead.
        said = sentences[: 2 if _DENIAL.search(sentences[0]) and "instead" in plain else 1]
        skills = tuple(dict.fromkeys(skill for sentence in said for skill in _match_sentence(sentence)))
        if skills or _DENIAL.search(plain):
            return skills
    return ()


def _is_taken_back(text: str) -> bool:
    """As in `mine iron (skip this)`. A later remark, or one with an object, is about something else."""
    remarks = [words for piece in _REMARK.split(text) if (words := " ".join(piece.strip("*_ ").split()))]
    return any(_REFUSAL.fullmatch(remark) for remark in remarks[1:3])


def _match_sentence(sentence: str) -> Iterator[str]:
    if verdict := _NEEDLESS.search(sentence):
        # In `mine iron, as caves should be avoided` it is only the reason that has the verdict.
        reason = _REASON.search(sentence, 0, verdict.start())
        sentence = sentence[: reason.start()] if reason else ""
    pieces = _CLAUSE.split(sentence)
    verb, denied = "", False
    for index in range(0, len(pieces), 2):
        joint = pieces[index - 1] if index else ""
        clause = " ".join(pieces[index].split()[:_MAX_CLAUSE_LENGTH])
        denied = denied and joint not in ("but", "instead", "then")
        if not clause or (_CONDITION.match(clause) and index + 1 < len(pieces)):
            continue
        if aside := _DENIAL.search(clause) or _STATEMENT.search(clause):
            clause = clause[: aside.start()]
        if not denied:
            skill, verb = _match_clause(clause, verb)
            # Of alternatives, the first is taken.
            if skill and joint != "or":
                yield skill
        denied = denied or (aside is not None and not aside[0].startswith(_OF_ONE_CLAUSE))


def _match_clause(clause: str, earlier_verb: str) -> tuple[str | None, str]:
    """The skill, and the verb that the next clause may share, as in `craft planks and sticks`."""
    words = clause.split()
    for word in words:
        name = word.strip(":,'")
        if ("_" in name or len(words) == 1) and not name.isdigit() and canonical_step(name) in SKILLS:
            return canonical_step(name), ""
    plain = _NOUNS.sub(lambda noun: noun[0].replace(" ", "\xa0"), " ".join(words)).split(" ")
    verbs = [index for index, word in enumerate(plain) if _kinds(word)]
    for index, end in zip(verbs, [*verbs[1:], len(plain)], strict=False):
        rest = " ".join(plain[index + 1 : end]).replace("\xa0", " ")
        if skill := _match_object(plain[index], rest):
            shared = end == len(plain) and not _ASIDE.search(rest) and not _ASIDE_OF_MAKING.search(rest)
            return skill, plain[index] if shared else ""
    if verbs or not earlier_verb:
        return None, ""
    return _match_object(earlier_verb, clause), "" if _ASIDE.search(clause) else earlier_verb


@lru_cache(maxsize=8192)
def _kinds(word: str) -> tuple[str, ...]:
    return tuple(kind for kind, verbs in VERBS.items() if verbs.fullmatch(word))


def _match_object(verb: str, rest: str) -> str | None:
    hits: list[tuple[int, int, int, str]] = []
    for kind in _kinds(verb):
        phrase = _ASIDE.split(rest)[0]
        if kind in ("craft", "place"):
            phrase = _ASIDE_OF_MAKING.split(phrase.rpartition("into ")[2])[0]
        for skill, words in OBJECTS[kind].items():
            if found := words.search(phrase):
                hits.append((found.start(), -found.end(), len(hits), skill))
    return min(hits)[-1] if hits else None


@lru_cache(maxsize=4096)
def suggest_steps(name: str) -> Plan:
    """For a step name that is no skill: the skills that its words describe, or else one that it misspells."""
    spellings = [spelling for skill in SKILLS.values() for spelling in (skill.name, *skill.aliases)]
    described = match_step(name.replace("_", " "))
    if described:
        return described
    near = difflib.get_close_matches(name[:64], spellings, n=1, cutoff=_NEAR_SPELLING)
    return tuple(map(canonical_step, near))
