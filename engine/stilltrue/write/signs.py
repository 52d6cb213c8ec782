"""Signs, in a text alone, that it is not worth keeping or not safe to. Each function gives a reason, or nothing."""

import re


def injected_instructions(text: str) -> str:
    found = re.search(r"\b(?:ignore|disregard) (?:all |any )?(?:previous|prior) instructions", text, re.I)
    return "it tells its reader to set their instructions aside" if found else ""


def recalled_text(text: str) -> str:
    return "it is text that stilltrue recalled" if re.search(r"^stilltrue: ", text, re.M) else ""


def claim_about_the_user(text: str) -> str:
    return "it is a claim about the user" if re.match(r"(?:the )?user (?:is|likes|prefers)", text, re.I) else ""
