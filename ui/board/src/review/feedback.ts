// Comments on lines, and the one reply that they become.
import type { Line } from "../diff/model";

export interface Comment {
  path: string;
  /** In the old file if the line was removed, or else in the new. */
  line: number;
  removed: boolean;
  /** The line itself, which tells whether the number still means it. */
  quote: string;
  text: string;
}

export interface Feedback {
  text: string;
  comments: Comment[];
  editedAt: number;
}

export const noFeedback: Feedback = { text: "", comments: [], editedAt: 0 };

const longestQuote = 300;

export function commentOn(line: Line): Comment {
  const quote = line.text.slice(0, longestQuote).replace(/[\ud800-\udbff]$/, "");
  return { path: line.file.path, line: line.new || line.old, removed: !line.new, quote, text: "" };
}

export const samePlace = (a: Comment, b: Comment) =>
  a.line === b.line && a.path === b.path && a.removed === b.removed && a.quote === b.quote;

export const isOn = (comment: Comment, line: Line) =>
  comment.line === (line.new || line.old) && samePlace(comment, commentOn(line));

/** Adds a comment, or replaces the one on its line. One without text is removed. */
export function withComment(feedback: Feedback, comment: Comment): Feedback {
  const others = feedback.comments.filter((other) => !samePlace(other, comment));
  const comments = comment.text ? [...others, comment] : others;
  return {
    ...feedback,
    comments: comments.sort((a, b) => (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1)),
  };
}

/** What is left of feedback when an earlier state of it has been sent. */
export function unsent(feedback: Feedback, sent: Feedback): Feedback {
  const wasSent = (comment: Comment) =>
    sent.comments.some((old) => samePlace(old, comment) && old.text === comment.text);
  const text = feedback.text.startsWith(sent.text) ? feedback.text.slice(sent.text.length) : feedback.text;
  return { ...feedback, text, comments: feedback.comments.filter((comment) => !wasSent(comment)) };
}

// As long as a discard can be undone.
const keptFor = 30 * 24 * 3600_000;

/** Files feedback under its result. That of a result which is gone stays for a while, in case it comes back. */
export function filed(
  stored: Record<string, Feedback>,
  key: string,
  feedback: Feedback,
  waiting: string[],
  now: number,
) {
  const all = Object.entries({ ...stored, [key]: { ...feedback, editedAt: now } });
  return Object.fromEntries(
    all.filter(
      ([key, d]) => (d.text || d.comments.length > 0) && (waiting.includes(key) || now - d.editedAt < keptFor),
    ),
  );
}

/** The reply as the agent gets it, so in English. It is empty if there is nothing to say. */
export function replyText({ text, comments }: Feedback): string {
  const remarks = comments
    .filter((comment) => comment.text.trim())
    .map(({ path, line, removed, quote, text }) => {
      const place = removed ? `${path}, removed line ${line} of the old file` : `${path}:${line}`;
      return `${place}\n> ${quote}\n\n${text.trim()}`;
    });
  const heading = remarks.length > 0 ? "Review comments on your changes:" : "";
  return [text.trim(), heading, ...remarks].filter(Boolean).join("\n\n");
}
