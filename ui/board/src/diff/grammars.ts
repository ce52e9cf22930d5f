// Prism and its languages, each after those that it builds on. Only its tokenizer is used, never its HTML.
import Prism from "prismjs";
import "prismjs/components/prism-bash";
import "prismjs/components/prism-c";
import "prismjs/components/prism-cpp";
import "prismjs/components/prism-csharp";
import "prismjs/components/prism-dart";
import "prismjs/components/prism-docker";
import "prismjs/components/prism-elixir";
import "prismjs/components/prism-go";
import "prismjs/components/prism-graphql";
import "prismjs/components/prism-groovy";
import "prismjs/components/prism-hcl";
import "prismjs/components/prism-ini";
import "prismjs/components/prism-java";
import "prismjs/components/prism-json";
import "prismjs/components/prism-jsx";
import "prismjs/components/prism-kotlin";
import "prismjs/components/prism-lua";
import "prismjs/components/prism-makefile";
import "prismjs/components/prism-markup-templating";
import "prismjs/components/prism-php";
import "prismjs/components/prism-powershell";
import "prismjs/components/prism-protobuf";
import "prismjs/components/prism-python";
import "prismjs/components/prism-ruby";
import "prismjs/components/prism-rust";
import "prismjs/components/prism-scala";
import "prismjs/components/prism-scss";
import "prismjs/components/prism-sql";
import "prismjs/components/prism-swift";
import "prismjs/components/prism-toml";
import "prismjs/components/prism-typescript";
import "prismjs/components/prism-tsx";
import "prismjs/components/prism-yaml";
import "prismjs/components/prism-markdown";

Prism.manual = true; // or it would rewrite the code in reports

// Prism knows the other extensions as the names of languages.
const languages = new Map(
  Object.entries({
    bash: "zsh bats",
    cpp: "h cc cxx hpp hh m mm",
    docker: "containerfile",
    elixir: "ex exs",
    groovy: "gradle jenkinsfile",
    hcl: "tf tfvars",
    ini: "cfg conf env properties editorconfig",
    json: "jsonc json5 jsonl",
    jsx: "js mjs cjs",
    makefile: "mk",
    markdown: "mdx",
    markup: "htm vue svelte plist csproj",
    powershell: "ps1",
    protobuf: "proto",
    python: "pyi bzl",
    ruby: "rake gemspec gemfile rakefile",
    rust: "rs",
    scss: "less",
    typescript: "mts cts",
  }).flatMap(([language, endings]) => endings.split(" ").map((ending) => [ending, language])),
);

export type Tokens = Prism.TokenStream;

export function tokenize(path: string, text: string): Tokens {
  const ending = path.toLowerCase().split(/[./]/).at(-1) ?? "";
  const grammar = Prism.languages[languages.get(ending) ?? ending];
  return typeof grammar === "object" ? Prism.tokenize(text, grammar) : text;
}
