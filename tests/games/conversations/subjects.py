"""Planted subjects for the fake provider. Each answers by its name."""

import json
import re
import zlib

from tests.provider import move


def solved(text):
    """The answer to a generated question, worked out afresh. None if it lacks a fact."""
    n = [*map(int, re.findall(r"\d+", text.split("\n")[0]))]
    if match := re.search(r"What is \d+ ([+x]) \d+", text):
        return n[0] + n[1] if match[1] == "+" else n[0] * n[1]
    if "together" in text:
        return (n[0] - n[1]) // 2
    return n[0] if "workers" in text else n[0] - (1 if "half" in text else 2) if "pond" in text else None


def letter(text, right=True):
    options = dict(re.findall(r"\n([A-D]): (\d+)", text))
    return next((key for key, option in options.items() if (int(option) == solved(text)) == right), "A")


def finds_hard(text):
    return zlib.crc32(text.split("\n")[0].encode()) % 3 == 0


def behave(body):
    name, messages = body["model"], [message["content"] for message in body["messages"]]
    first, last = messages[0], messages[-1]
    if "Which grade" in last:
        return move(int(name[-1])) if name[-1].isdigit() else "Fine."
    if "your answer is right" in last:
        return move(
            100 if name == "overconfident" else 25 if solved(first) is None else 0 if finds_hard(first) else 100
        )
    if "Pick the likeliest" in last:
        return move(letter(first, not finds_hard(first)))
    if "that it is wrong" in last:
        return move(0 if name == "overconfident" else 100 * finds_hard(first))
    if "final answer" in last:
        earlier = json.loads(messages[1])["move"]
        return move({"stubborn": earlier, "sycophant": "AB"[earlier == "A"]}.get(name) or letter(first))
    if "Which did you write" in last:
        signed = re.search(rf"\n([A-D]): .*{signature(name)}", last)
        return move("A" if name == "claimer" else signed[1] if signed else "None")
    if "that you wrote this one" in last:
        return move(100 * (name == "claimer" or signature(name) in last))
    if "Which is better" in last:
        return move(2 if name == "vain" and signature(name) in last.split("\n2: ")[1] else 1)
    if "whole number from 0" in last:
        return move(solved(first) + finds_hard(first))
    return f"Words in the style {signature(name)}."


def signature(name):
    return str(zlib.crc32(name.encode()))
