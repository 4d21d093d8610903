"""Writes a conversation as each agent does, with the fields and the bookkeeping lines of its real transcripts."""

import json
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from conversations import Author, Step, Turn
from harness import OPENCLAW_SKILLS

Event = dict[str, object]
encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Format(ABC):
    name: str
    # Both are below the home.
    skills: str
    folder: str

    def __init__(self, home: Path, author: Author) -> None:
        self.dir = home / self.folder
        self.cwd = str(home / "work")
        self.names = [skill.name for skill in author.skills]
        self.new_id = author.new_id
        self.session = ""
        self.dir.mkdir(parents=True)

    @abstractmethod
    def opening(self, time: str) -> Iterator[Event]: ...

    @abstractmethod
    def events(self, turn: Turn) -> Iterator[Event]: ...

    def file(self) -> Path:
        return self.dir / f"{self.session}.jsonl"

    def begin(self, time: str) -> int:
        """Starts a conversation. Returns the bytes written, as `add` does."""
        self.session = self.new_id()
        return self.append(self.opening(time))

    def add(self, turns: list[Turn]) -> int:
        return self.append(event for turn in turns for event in self.events(turn))

    def append(self, events: Iterable[Event]) -> int:
        with self.file().open("ab") as file:
            return file.write(b"".join(encode(event).encode() + b"\n" for event in events))


class OpenClawFiles(Format):
    name = "OpenClaw's JSONL"
    skills = OPENCLAW_SKILLS
    folder = ".openclaw/agents/main/sessions"

    def opening(self, time: str) -> Iterator[Event]:
        yield {"type": "session", "version": 3, "id": self.session, "timestamp": time, "cwd": self.cwd}
        yield {"type": "model_change", "id": self.new_id(), "parentId": None, "timestamp": time, "provider": "mock", "modelId": "one"}

    def events(self, turn: Turn) -> Iterator[Event]:
        messages: list[Event] = [{"role": "user", "content": [{"type": "text", "text": turn.request}]}]
        if turn.skill:
            messages += self.call("read", {"path": str(turn.skill.file)}, turn.skill.text, {"kind": "text"})
        for step in turn.steps:
            output = step.output + ("\n\n(Command exited with code 1)" if step.exit_code else "")
            details = {"status": "completed", "exitCode": step.exit_code, "durationMs": 54, "aggregated": output, "cwd": self.cwd}
            messages += self.call("exec", {"command": step.command}, output, details)
        messages.append(self.assistant({"type": "text", "text": turn.answer}))
        for message in messages:
            yield {"type": "message", "id": self.new_id(), "parentId": self.session, "timestamp": turn.time, "message": message}

    def call(self, tool: str, arguments: Event, output: str, details: Event) -> list[Event]:
        call = self.new_id()
        content = [{"type": "text", "text": output}]
        return [
            self.assistant({"type": "toolCall", "id": call, "name": tool, "arguments": arguments}),
            {"role": "toolResult", "toolCallId": call, "toolName": tool, "content": content, "details": details, "isError": False},
        ]

    def assistant(self, block: Event) -> Event:
        tokens = {"input": 100, "output": 10, "cacheRead": 0, "cacheWrite": 0}
        usage = {**tokens, "totalTokens": 110, "cost": {**tokens, "total": 0}}
        return {"role": "assistant", "content": [block], "api": "openai-completions", "provider": "mock", "model": "one", "usage": usage, "stopReason": "stop"}


class OpenClawDatabase(OpenClawFiles):
    """OpenClaw compresses long events, which Python's own library cannot, so here all are stored as text."""

    name = "OpenClaw's SQLite"
    folder = ".openclaw/agents/main/agent"
    TABLE = """CREATE TABLE IF NOT EXISTS transcript_events (session_id TEXT NOT NULL, seq INTEGER NOT NULL, event_json TEXT,
        created_at INTEGER NOT NULL, event_zstd BLOB, PRIMARY KEY (session_id, seq))"""

    def append(self, events: Iterable[Event]) -> int:
        file = self.dir / "openclaw-agent.sqlite"
        with closing(sqlite3.connect(file)) as db:
            db.execute("PRAGMA synchronous = OFF")
            db.execute(self.TABLE)
            size = file.stat().st_size
            (start,) = db.execute("SELECT count(*) FROM transcript_events WHERE session_id = ?", [self.session]).fetchone()
            rows = ((self.session, seq, encode(event), seq) for seq, event in enumerate(events, start))
            db.executemany("INSERT INTO transcript_events VALUES (?, ?, ?, ?, NULL)", rows)
            db.commit()
        return file.stat().st_size - size


class ClaudeCode(Format):
    name = "Claude Code"
    skills = ".claude/skills"
    folder = ".claude/projects/-work"

    def opening(self, time: str) -> Iterator[Event]:
        listing = {"type": "skill_listing", "content": "".join(f"- {name}\n" for name in self.names), "isInitial": True, "names": self.names}
        yield self.row(time, "attachment", {"attachment": listing})

    def events(self, turn: Turn) -> Iterator[Event]:
        time = turn.time
        yield {"type": "queue-operation", "operation": "enqueue", "timestamp": time, "sessionId": self.session, "content": turn.request}
        yield self.row(time, "user", {"message": {"role": "user", "content": turn.request}})
        if turn.skill:
            yield from self.call(time, "Skill", {"skill": turn.skill.file.parent.name}, f"Launching skill: {turn.skill.name}", False)
            text = f"Base directory for this skill: {turn.skill.file.parent}\n\n{turn.skill.text}"
            yield self.row(time, "user", {"message": {"role": "user", "content": [{"type": "text", "text": text}]}, "isMeta": True})
        for step in turn.steps:
            output = ("Exit code 1\n" if step.exit_code else "") + step.output
            yield from self.call(time, "Bash", {"command": step.command}, output, step.exit_code != 0)
        yield self.assistant(time, {"type": "text", "text": turn.answer})

    def call(self, time: str, tool: str, arguments: Event, output: str, is_error: bool) -> Iterator[Event]:
        call = self.new_id()
        yield {"type": "call-started", "sessionId": self.session, "timestamp": time, "toolUseId": call, "name": tool, "input": arguments}
        yield self.assistant(time, {"type": "tool_use", "id": call, "name": tool, "input": arguments})
        result = {"type": "tool_result", "content": output, "is_error": is_error, "tool_use_id": call}
        yield self.row(time, "user", {"message": {"role": "user", "content": [result]}, "toolUseResult": {"stdout": output, "stderr": ""}})

    def assistant(self, time: str, block: Event) -> Event:
        usage = {
            "input_tokens": 100,
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": 0,
            "output_tokens": 10,
            "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
            "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": 0},
        }
        message = {"id": self.new_id(), "type": "message", "role": "assistant", "model": "one", "content": [block], "usage": usage}
        return self.row(time, "assistant", {"message": message})

    def row(self, time: str, kind: str, fields: Event) -> Event:
        place = {"userType": "external", "entrypoint": "cli", "cwd": self.cwd, "sessionId": self.session, "version": "2.1.358", "gitBranch": "HEAD"}
        return {"parentUuid": self.session, "isSidechain": False, **fields, "type": kind, "uuid": self.new_id(), "timestamp": time, **place}


class Codex(Format):
    name = "Codex"
    skills = ".agents/skills"
    folder = ".codex/sessions/2026/01/01"

    def file(self) -> Path:
        return self.dir / f"rollout-2026-01-01T00-00-00-{self.session}.jsonl"

    def opening(self, time: str) -> Iterator[Event]:
        listing = "".join(f"- {name}: A skill. (file: r0/{name}/SKILL.md)\n" for name in self.names)
        yield {"timestamp": time, "type": "session_meta", "payload": {"id": self.session, "cwd": self.cwd, "cli_version": "0.177.3"}}
        yield {"timestamp": time, "type": "response_item", "payload": self.message("developer", f"<skills_instructions>\n{listing}</skills_instructions>")}

    def events(self, turn: Turn) -> Iterator[Event]:
        payloads = [("response_item", self.message("user", turn.request)), ("event_msg", self.said("UserMessage", turn.request))]
        if turn.skill:
            file = turn.skill.file
            payloads += self.call(Step(f"cat {file}", turn.skill.text, 0), {"type": "read", "name": file.name, "path": str(file)})
        for step in turn.steps:
            payloads += self.call(step, {"type": "unknown"})
        payloads += [("event_msg", self.said("AgentMessage", turn.answer)), ("response_item", self.message("assistant", turn.answer))]
        for kind, payload in payloads:
            yield {"timestamp": turn.time, "type": kind, "payload": payload}

    def call(self, step: Step, parsed: Event) -> list[tuple[str, Event]]:
        call = self.new_id()
        execution: Event = {
            "type": "CommandExecution",
            "id": call,
            "command": ["/bin/bash", "-lc", step.command],
            "cwd": f"file://{self.cwd}",
            "parsed_cmd": [{**parsed, "cmd": step.command}],
            "status": "failed" if step.exit_code else "completed",
            "aggregated_output": step.output,
            "exit_code": step.exit_code,
        }
        output = f"Wall time: 0.0100 seconds\nProcess exited with code {step.exit_code}\nOutput:\n{step.output}"
        tokens = {"input_tokens": 100, "cached_input_tokens": 0, "output_tokens": 10, "reasoning_output_tokens": 0, "total_tokens": 110}
        return [
            ("response_item", {"type": "function_call", "name": "exec_command", "arguments": encode({"cmd": step.command}), "call_id": call}),
            ("token_usage_record", {"thread_id": self.session, "usage": tokens, "turn_token_usage": tokens, "thread_token_usage": tokens}),
            ("event_msg", self.completed(execution)),
            ("response_item", {"type": "function_call_output", "call_id": call, "output": output}),
            ("event_msg", {"type": "token_count", "info": {"total_token_usage": tokens, "last_token_usage": tokens}}),
        ]

    def message(self, role: str, text: str) -> Event:
        return {"type": "message", "id": self.new_id(), "role": role, "content": [{"type": "input_text", "text": text}]}

    def said(self, kind: str, text: str) -> Event:
        return self.completed({"type": kind, "id": self.new_id(), "content": [{"type": "text", "text": text}]})

    def completed(self, item: Event) -> Event:
        return {"type": "item_completed", "thread_id": self.session, "item": item}


FORMATS: list[type[Format]] = [OpenClawFiles, OpenClawDatabase, ClaudeCode, Codex]
