package source

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// A Page is what an HTML file says about itself.
type Page struct {
	Base     string // the address in <base>
	Document bool   // it has a head or body, unlike a fragment
	Template bool   // a program fills it in before a browser sees it
	Redirect bool   // it only leads to other pages
	Scripted bool
	Styled   bool // it has a <style> element
	Unlisted bool // it asks search engines to pass it by
}

type htmlReader struct {
	*Facts
	line     int
	seen     map[[2]string]bool
	embedded Language // of the text that the last tag opened
	verbatim int      // how many <pre> and <code> elements are open
}

// An attribute is one of a tag's, with the line on which it stands.
type attribute struct {
	name, value string
	line        int
}

type tag struct {
	name       string
	attributes []attribute
}

func (t tag) get(name string) string {
	for _, a := range t.attributes {
		if a.name == name {
			return strings.ToLower(a.value)
		}
	}
	return ""
}

// readHTML uses the tokenizer, not the tree builder, which keeps no positions.
func (f *Facts) readHTML(content []byte) {
	r := htmlReader{Facts: f, line: 1, seen: map[[2]string]bool{}}
	f.Page.Template = bytes.HasPrefix(content, []byte("---"))
	z := html.NewTokenizer(bytes.NewReader(content))
	for kind := z.Next(); kind != html.ErrorToken; kind = z.Next() {
		lines, embedded := newlines(z.Raw()), r.embedded
		r.embedded = Unread
		switch kind {
		case html.DoctypeToken:
			f.Page.Document = true
		case html.StartTagToken, html.SelfClosingTagToken:
			r.start(z)
		case html.EndTagToken:
			if name, _ := z.TagName(); r.verbatim > 0 && isVerbatim(string(name)) {
				r.verbatim--
			}
		case html.TextToken:
			r.text(embedded, z.Raw())
		case html.CommentToken:
			r.comment(z.Raw())
		}
		r.line += lines
	}
	f.Open = f.Page.Scripted || f.Page.Template
}

func isVerbatim(name string) bool { return name == "pre" || name == "code" }

func (r *htmlReader) start(z *html.Tokenizer) {
	t := readTag(z, r.line)
	switch t.name {
	case "html", "head", "body", "title":
		r.Page.Document = true
	case "frameset":
		r.Page.Redirect = true
	case "noscript":
		z.NextIsNotRawText()
	case "style":
		r.embedded, r.Page.Styled = CSS, true
	case "script":
		r.embedded = scriptLanguage(t.get("type"))
		r.Page.Scripted = r.Page.Scripted || r.embedded == JavaScript
	case "meta":
		r.Page.Redirect = r.Page.Redirect || t.get("http-equiv") == "refresh" && strings.Contains(t.get("content"), "url")
		r.Page.Unlisted = r.Page.Unlisted || t.get("name") == "robots" && strings.Contains(t.get("content"), "noindex")
	case "pre", "code":
		r.verbatim++
	}
	for _, a := range t.attributes {
		r.attribute(t, a)
	}
}

// readTag reads the tag that z has reached, which begins on the given line.
func readTag(z *html.Tokenizer, line int) tag {
	var raw []byte
	if newlines(z.Raw()) > 0 {
		raw = bytes.ToLower(z.Raw())
	}
	name, more := z.TagName()
	t := tag{name: string(name)}
	for more {
		var key, value []byte
		key, value, more = z.TagAttr()
		if at := bytes.Index(raw, slices.Concat(key, []byte("="))); at >= 0 {
			line, raw = line+newlines(raw[:at]), raw[at+len(key):]
		}
		t.attributes = append(t.attributes, attribute{string(key), strings.TrimSpace(string(value)), line})
	}
	return t
}

func scriptLanguage(mime string) Language {
	if mime == "" || mime == "module" || strings.HasSuffix(mime, "javascript") || mime == "text/babel" {
		return JavaScript
	}
	return Data
}

func (r *htmlReader) attribute(t tag, a attribute) {
	if kind := refKind(t, a.name); kind != "" {
		r.refer(kind, a.value, a.line)
		return
	}
	switch {
	case a.name == "id" || a.name == "name" && t.name == "a":
		r.Names = append(r.Names, a.value)
	case a.name == "href" && t.name == "base":
		r.Page.Base = a.value
	case a.name == "style":
		r.readCSS([]byte(a.value), a.line)
	case a.name == "srcset":
		for _, url := range srcset(a.value) {
			r.refer(Image, url, a.line)
		}
	case strings.HasPrefix(a.name, "th:") || strings.HasPrefix(a.name, "*ng"):
		r.Page.Template = true
	case a.name != "class" && a.name != "d":
		r.mention(a.value)
	}
}

// refKind returns what an attribute refers to, or "" if it is not one that a browser follows.
func refKind(t tag, attribute string) RefKind {
	switch t.name + " " + attribute {
	case "a href", "area href":
		return Link
	case "iframe src", "frame src":
		return Frame
	case "script src":
		return Script
	case "img src", "input src", "video poster", "image href", "image xlink:href":
		return Image
	case "source src", "video src", "audio src", "track src", "embed src", "object data", "use href", "use xlink:href":
		return Asset
	case "link href":
		for rel := range strings.FieldsSeq(t.get("rel")) {
			switch rel {
			case "stylesheet":
				return Stylesheet
			case "icon", "apple-touch-icon":
				return Image
			case "manifest", "preload", "modulepreload":
				return Asset
			}
		}
	}
	return ""
}

// refer records the first use of each address.
func (r *htmlReader) refer(kind RefKind, url string, line int) {
	key := [2]string{string(kind), url}
	switch {
	case url == "" || r.seen[key] || strings.HasPrefix(url, "data:"):
	case templated(url):
		r.Page.Template = true
		r.mention(url)
	case kind == Link && strings.Contains(url, "://"):
		r.mention(url)
	default:
		r.seen[key] = true
		r.Refs = append(r.Refs, Ref{Kind: kind, Target: url, Line: line})
	}
}

// srcset returns the addresses of a list such as "a.png 1x, b.png 2x". An address may hold commas.
func srcset(list string) (urls []string) {
	for {
		list = strings.TrimLeft(list, ", \t\r\n")
		end := strings.IndexAny(list+" ", " \t\r\n")
		if end == 0 || templated(list) {
			return urls
		}
		url, last := strings.CutSuffix(list[:end], ",")
		urls, list = append(urls, url), list[end:]
		if !last {
			_, list, _ = strings.Cut(list, ",")
		}
	}
}

func (r *htmlReader) text(lang Language, text []byte) {
	switch lang {
	case CSS:
		r.readCSS(text, r.line)
	case JavaScript:
		script := Parse(JavaScript, text)
		r.Mentions = append(r.Mentions, script.Mentions...)
		for _, ref := range script.Refs {
			ref.Line += r.line - 1
			for i := range ref.Names {
				ref.Names[i].Line += r.line - 1
			}
			r.Refs = append(r.Refs, ref)
		}
	case Data:
		r.mention(string(text))
	default:
		if r.verbatim == 0 && bytes.ContainsAny(text, "{<@") && templated(string(text)) {
			r.Page.Template = true
			r.mention(string(text))
		}
	}
}

// comment looks for PHP and server-side includes, which HTML takes for comments.
func (r *htmlReader) comment(raw []byte) {
	if bytes.HasPrefix(raw, []byte("<?php")) || bytes.HasPrefix(raw, []byte("<?=")) || bytes.HasPrefix(raw, []byte("<!--#")) {
		r.Page.Template = true
		r.mention(string(raw))
	}
}

// templated reports whether text holds a placeholder of one of the common template languages.
func templated(text string) bool {
	return slices.ContainsFunc([]string{"{{", "{%", "<%", "<?", "${", "@@include", "%PUBLIC_URL%"}, func(mark string) bool {
		return strings.Contains(text, mark)
	})
}
