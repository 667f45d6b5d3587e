package bot_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"deskforce/bot/bottest"
	"deskforce/bot/slacksim"
	mt "deskforce/office/model/modeltest"
)

const (
	greetingIn1251 = "\xcf\xf0\xe8\xe2\xe5\xf2"
	assumedNote    = "windows-1252 was assumed"
)

func TestEveryToolReadsAFileAlikeAndWritesItsOwnBytesBack(t *testing.T) {
	s := story(t, bottest.Turns{"Cora": replies(
		mt.Use(mt.Tool("name_project", "name", "shop"), mt.Tool("read_file", "path", "attachments/ru.php"),
			mt.Tool("read_file", "path", "attachments/wide.txt"), mt.Tool("search_files", "pattern", "Café")),
		mt.Use(mt.Tool("edit_file", "path", "attachments/ru.php", "old", "$a = 1", "new", "$a = '→'")),
		finishing(mt.Tool("edit_file", "path", "attachments/ru.php", "old", "$a = 1", "new", "$a = 2"), mt.Write("attachments/open.ps1", "one\nthree\n")),
	)})
	s.Admin.Say(s.General, "@Deskforce assign "+toCora,
		slacksim.WithFile("ru.php", []byte(greetingIn1251+"\n$a = 1\n")),
		slacksim.WithFile("wide.txt", []byte("\xff\xfeC\x00a\x00f\x00\xe9\x00\r\x00\n\x00")),
		slacksim.WithFile("open.ps1", []byte("\ufeffone\r\ntwo\r\n")))
	s.Sees(s.Admin, "Request changes")

	s.Has(s.Called("Cora", "work", 1).Text(), assumedNote)
	s.Has(s.Called("Cora", "work", 2).News(), assumedNote, "```\nCafé\n```", "attachments/wide.txt:1: Café")
	s.Has(s.Called("Cora", "work", 3).News(), "was not changed", `has no '→'`)
	same(t, "the edited file", s.File("shop", "attachments/ru.php"), greetingIn1251+"\n$a = 2\n")
	same(t, "the rewritten file", s.File("shop", "attachments/open.ps1"), "\ufeffone\r\nthree\r\n")
}

func TestPagesAndFeedsAreDecodedAsFilesAre(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		kind, body := "text/plain", "caf\xe9"
		switch r.URL.Path {
		case "/feed":
			kind, body = "application/rss+xml", `<?xml version="1.0" encoding="windows-1251"?><rss>`+greetingIn1251+`</rss>`
		case "/page":
			kind, body = "text/html", strings.Repeat(" ", 2000)+"<p>Zoë</p>"
		}
		w.Header().Set("Content-Type", kind)
		_, _ = io.WriteString(w, body)
	}))
	defer site.Close()
	fetch := func(path string) mt.Reply { return mt.Use(mt.Tool("fetch_url", "url", site.URL+path)) }
	s := story(t, bottest.Turns{"Cora": replies(fetch("/feed"), fetch("/page"), fetch("/notes"))})
	s.Assign(s.Admin, s.General, toCora+" from "+site.URL+"/feed "+site.URL+"/page "+site.URL+"/notes")

	s.Has(s.Called("Cora", "work", 2).News(), "<rss>Привет</rss>")
	s.Has(s.Called("Cora", "work", 3).News(), "Zoë")
	s.Lacks(s.Called("Cora", "work", 3).Text(), assumedNote)
	s.Has(s.Called("Cora", "work", 4).News(), "café", assumedNote)
}
