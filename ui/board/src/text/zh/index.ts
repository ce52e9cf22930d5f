// Simplified Chinese, by English text.
import { common } from "./common";
import { detail } from "./detail";
import { editor } from "./editor";
import { settings } from "./settings";
import { views } from "./views";

export const zh = { ...common, ...detail, ...editor, ...settings, ...views };
