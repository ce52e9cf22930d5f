// What the user types to find something.

export const wordsOf = (text: string) => text.toLowerCase().split(/\s+/).filter(Boolean);

/** A regular expression that matches the text itself. */
export const literally = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
