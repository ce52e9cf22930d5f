//go:build linux

package desk

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"errand/build/e2e/rig"
)

// Keys that type no character, for Keys, Chord and Element.Type.
const (
	Tab     = "\ue004"
	Enter   = "\ue007"
	Shift   = "\ue008"
	Control = "\ue009"
	Escape  = "\ue00c"
	End     = "\ue010"
	Home    = "\ue011"
	Left    = "\ue012"
	Up      = "\ue013"
	Right   = "\ue014"
	Down    = "\ue015"
	Delete  = "\ue017"
)

const elementKey = "element-6066-11e4-a52e-4f735466cecf" // fixed by the WebDriver standard

// Page is a WebDriver session on the open board. It ends when the window closes.
type Page struct {
	t   testing.TB
	app *App
	url string
}

// With gives the same page for a subtest, so that a failure ends that one.
func (p *Page) With(t testing.TB) *Page { return &Page{t, p.app, p.url} }

// ID is the selector of a data-testid.
func ID(name string) string { return fmt.Sprintf("[data-testid=%q]", name) }

// do sends one command. Without a body it is a GET.
func (p *Page) do(path string, body, result any) error {
	method, content := http.MethodGet, io.Reader(nil)
	if body != nil {
		data, err := json.Marshal(body)
		if err != nil {
			return err
		}
		method, content = http.MethodPost, bytes.NewReader(data)
	}
	request, err := http.NewRequest(method, p.url+path, content)
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: rig.Patience}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var reply struct{ Value json.RawMessage }
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("WebDriver %s: %s", path, reply.Value)
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(reply.Value, result)
}

type object = map[string]any

// Try is Script, but gives the error.
func (p *Page) Try(result any, script string, args ...any) error {
	return p.do("/execute/sync", object{"script": script, "args": append([]any{}, args...)}, result)
}

// Script runs the body of a function in the page and decodes what it returns into result,
// which may be nil. A promise is awaited.
func (p *Page) Script(result any, script string, args ...any) {
	p.t.Helper()
	check(p.t, p.Try(result, script, args...))
}

// Until waits for a JavaScript expression to be truthy.
func (p *Page) Until(expression string, args ...any) {
	p.t.Helper()
	p.retry(fmt.Sprint(expression, " ", args), func() error {
		var holds bool
		if err := p.Try(&holds, "return Boolean("+expression+")", args...); err != nil || holds {
			return err
		}
		return errors.New("it is false")
	})
}

// retry waits for attempt to succeed, and on giving up shows what the page had instead.
func (p *Page) retry(what string, attempt func() error) {
	p.t.Helper()
	var err error
	wait(p.t, func() string {
		var text string
		_ = p.Try(&text, "return document.body.innerText") // the window may be gone
		return fmt.Sprintf("%s: %v\nThe page reads:\n%.3000s", what, err, text)
	}, func() bool {
		err = attempt()
		return err == nil
	})
}

// Count gives the number of elements that match now.
func (p *Page) Count(selector string) (n int) {
	p.t.Helper()
	p.Script(&n, "return document.querySelectorAll(arguments[0]).length", selector)
	return n
}

// Gone waits until nothing matches.
func (p *Page) Gone(selector string) {
	p.t.Helper()
	p.Until("!document.querySelector(arguments[0])", selector)
}

// Keys types into whatever has the focus.
func (p *Page) Keys(keys string) {
	p.t.Helper()
	var strokes []object
	for _, key := range keys {
		strokes = append(strokes, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	p.strike(strokes)
}

// Chord holds keys down together: Chord(Control, "k").
func (p *Page) Chord(keys ...string) {
	p.t.Helper()
	strokes := make([]object, 2*len(keys))
	for i, key := range keys {
		strokes[i], strokes[len(strokes)-1-i] = object{"type": "keyDown", "value": key}, object{"type": "keyUp", "value": key}
	}
	p.strike(strokes)
}

func (p *Page) strike(strokes []object) {
	p.t.Helper()
	check(p.t, p.do("/actions", object{"actions": []object{{"type": "key", "id": "keyboard", "actions": strokes}}}, nil))
}

// Resize gives the page this size, through the window manager.
func (p *Page) Resize(width, height int) {
	p.t.Helper()
	p.app.desk.Run("wmctrl", "-i", "-r", p.app.WaitWindow(), "-e", fmt.Sprintf("0,40,60,%d,%d", width, height))
	p.Until("innerWidth == arguments[0] && innerHeight == arguments[1]", width, height)
}

// An Element is looked up afresh for each action, so that it survives the page redrawing it.
type Element struct {
	page           *Page
	selector, text string
}

// At is Find for an action, which does its own waiting.
func (p *Page) At(selector string) Element { return Element{p, selector, ""} }

// Find waits for a visible element that matches a CSS selector.
func (p *Page) Find(selector string) Element {
	p.t.Helper()
	return p.FindText(selector, "")
}

// FindText waits for a visible element that matches and whose text contains text.
func (p *Page) FindText(selector, text string) Element {
	p.t.Helper()
	e := Element{p, selector, text}
	e.act(func(object) error { return nil })
	return e
}

// try does something to the element as it is now.
func (e Element) try(action func(reference object) error) error {
	var reference object
	err := e.page.Try(&reference, `return [...document.querySelectorAll(arguments[0])].find(
		(e) => e.getClientRects().length > 0 && e.textContent.includes(arguments[1])) ?? null`, e.selector, e.text)
	if err != nil {
		return err
	}
	if reference == nil {
		return errors.New("there is none")
	}
	return action(reference)
}

func (e Element) String() string { return strings.TrimSpace(e.selector + " " + e.text) }

func (e Element) act(action func(reference object) error) {
	e.page.t.Helper()
	e.page.retry(e.String(), func() error { return e.try(action) })
}

func (e Element) command(reference object, name string, body object) error {
	return e.page.do(fmt.Sprint("/element/", reference[elementKey], "/", name), body, nil)
}

// Click clicks the element, once nothing covers it.
func (e Element) Click() {
	e.page.t.Helper()
	sent := false
	e.page.retry(e.String(), func() error {
		if sent && !e.page.app.Running() {
			return nil // the click ended the program before WebDriver could confirm it
		}
		return e.try(func(reference object) error {
			sent = true
			return e.command(reference, "click", object{})
		})
	})
}

// Type adds text to a field, key by key.
func (e Element) Type(text string) {
	e.page.t.Helper()
	e.act(func(reference object) error { return e.command(reference, "value", object{"text": text}) })
}

// Fill replaces a field's text in one edit, as pasting over it does.
func (e Element) Fill(text string) {
	e.page.t.Helper()
	e.Script(nil, `const [field, text] = arguments; field.focus(); field.select();
		document.execCommand(text ? "insertText" : "delete", false, text)`, text)
}

// Script is Page.Script with the element as the first argument.
func (e Element) Script(result any, script string, args ...any) {
	e.page.t.Helper()
	e.act(func(reference object) error { return e.page.Try(result, script, append([]any{reference}, args...)...) })
}

// Text is what the element shows or, for a field, holds.
func (e Element) Text() (text string) {
	e.page.t.Helper()
	e.Script(&text, `const [e] = arguments; return e.matches("input, textarea, select") ? e.value : e.innerText`)
	return text
}
