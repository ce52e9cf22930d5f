// The board's own labels in Simplified Chinese, by English text. Each part of the board has a file.
import common from "#message/zh-CN/board/common.json";
import detail from "#message/zh-CN/board/detail.json";
import editor from "#message/zh-CN/board/editor.json";
import files from "#message/zh-CN/board/files.json";
import items from "#message/zh-CN/board/items.json";
import review from "#message/zh-CN/board/review.json";
import settings from "#message/zh-CN/board/settings.json";
import views from "#message/zh-CN/board/views.json";

export const labels = { ...common, ...detail, ...editor, ...files, ...items, ...review, ...settings, ...views };
