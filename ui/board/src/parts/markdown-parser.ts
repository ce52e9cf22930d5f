// Agents write this text, and it is drawn beside a binding that runs commands. The parser
// emits no raw HTML and no images, and the sanitiser then lets through only these tags.
import DOMPurify from "dompurify";
import MarkdownIt from "markdown-it";

const tags = "p br hr h1 h2 h3 h4 h5 h6 strong em s code pre blockquote ul ol li a table thead tbody tr th td".split(
  " ",
);

const parser = new MarkdownIt({ html: false, linkify: true }).disable("image");
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false }); // or README.md would be a site in Moldova

export function toFragment(text: string, links: RegExp): DocumentFragment {
  const fragment =
    DOMPurify.sanitize(parser.render(text), {
      ALLOWED_TAGS: tags,
      ALLOWED_ATTR: ["href", "start"],
      ADD_URI_SAFE_ATTR: ["start"],
      ALLOWED_URI_REGEXP: links,
      RETURN_DOM_FRAGMENT: true,
    }) ?? new DocumentFragment();
  for (const link of fragment.querySelectorAll("a[href]")) {
    link.setAttribute("title", link.getAttribute("href") ?? "");
    link.setAttribute("draggable", "false");
  }
  // A table keeps its words whole, but one as long as an address would make it wider than the page.
  for (const part of fragment.querySelectorAll("td :is(code, a)")) {
    if (/\S{22}/.test(part.textContent)) part.className = "long";
  }
  return fragment;
}
