package work_test

import (
	"strings"
	"testing"

	"deskforce/office/work"
)

const houseStyle = ` Follow the house style: warm, plain sentences, with prices taken from the client's list.
Use the shared header and footer, link the stylesheet, and keep the about page and the contact page in the menu.
Give every image a description, keep the markup valid, and make sure that it reads well on a phone.`

func worded(title, brief string, files ...string) work.Wording {
	return work.Wording{Title: title, Brief: brief, Files: files}
}

// oneLiner words a task as a hurried manager does: the title is the start of the brief.
func oneLiner(brief string, files ...string) work.Wording {
	runes := []rune(brief)
	return worded(string(runes[:min(len(runes), 40)]), brief, files...)
}

func checkRepeats(t *testing.T, want bool, pairs map[string][2]work.Wording) {
	t.Helper()
	for name, p := range pairs {
		if ab, ba := p[0].Repeats(p[1]), p[1].Repeats(p[0]); ab != want || ba != want {
			t.Errorf("%s: Repeats = %v, and %v the other way; want %v", name, ab, ba, want)
		}
	}
}

// The pairs of this test and the next are model-labelled.
func TestRepeatsAreCaught(t *testing.T) {
	checkRepeats(t, true, map[string][2]work.Wording{
		"full stop, files": {oneLiner("Draft the marketing words."), oneLiner("Draft the marketing words", "copy.md")},
		"no brief":         {worded("Draft the marketing words.", ""), oneLiner("Draft the marketing words", "copy.md")},
		"case and space":   {oneLiner("DRAFT  the Marketing\r\nwords!"), oneLiner("draft the marketing words")},
		"politeness":       {oneLiner("Please draft our marketing words again"), oneLiner("Draft the marketing words")},
		"synonyms":         {oneLiner("Write the marketing copy"), oneLiner("Draft the marketing words")},
		"endings":          {oneLiner("Testing the order forms"), oneLiner("Test the order form")},
		"order":            {oneLiner("List prices and opening hours"), oneLiner("List opening hours and prices")},
		"quotes":           {oneLiner("Write the baker’s “story”"), oneLiner(`Write the baker's "story"`)},
		"path":             {oneLiner("Style the header", "./css/Site.css"), oneLiner("Style the header", "css/site.css")},
		"file in brief":    {oneLiner("Write the menu in menu.md"), oneLiner("Write the menu", "menu.md")},
		"one more file":    {oneLiner("Build the shop", "shop.html", "shop.js"), oneLiner("Build the shop", "shop.html")},
		"one more word":    {oneLiner("Write a warm welcome for the bakery home page"), oneLiner("Write a really warm welcome for the bakery home page")},
		"title cut":        {oneLiner("Please write the complete allergen information sheet"), oneLiner("Write the complete allergen information sheet")},
		"one more line":    {worded("Menu page", "Build it."+houseStyle), worded("Menu page", "Build it."+houseStyle+" Keep it tidy.")},
		"reworded": {
			worded("Write the menu", "List every loaf and cake with its price, grouped by kind, in a friendly tone.", "menu.md"),
			worded("Write the menu", "List each loaf and cake with its price, grouped by type, in a cheerful tone.", "menu.md"),
		},
		"retitled":    {worded("Home page copy", houseStyle, "a.md"), worded("Marketing words", houseStyle, "a.md")},
		"a typo":      {oneLiner("Describe the sourdough colours"), oneLiner("Describe the sourdogh colors")},
		"normal form": {oneLiner("Rédiger le menu du café"), oneLiner("Re\u0301diger le menu du cafe\u0301.")},
		"German":      {oneLiner("Bitte die Grüße schreiben"), oneLiner("GRÜSSE SCHREIBEN")},
		"Russian":     {oneLiner("Напиши текст для главной страницы"), oneLiner("Пожалуйста, напиши текст для главной страницы.")},
		"Chinese":     {oneLiner("编写面包店首页的文案"), oneLiner("请编写面包店首页文案。")},
		"Japanese":    {oneLiner("トップページの文章を作成する"), oneLiner("トップページの文章を作成してください。")},
		"Korean":      {oneLiner("홈페이지 문구 작성"), oneLiner("홈페이지  문구 작성!")},
		"Thai":        {oneLiner("เขียนข้อความสำหรับหน้าแรกของร้าน"), oneLiner("เขียนข้อความสำหรับหน้าแรกของร้านด้วย")},
		"Arabic":      {oneLiner("اكتب نص الصفحة الرئيسية"), oneLiner("اكتب نص الصفحة الرئيسية.")},
	})
}

func TestLookAlikesPass(t *testing.T) {
	checkRepeats(t, false, map[string][2]work.Wording{
		"named files":       {oneLiner("write about.html"), oneLiner("write contact.html")},
		"listed files":      {oneLiner("Write the page", "about.html"), oneLiner("Write the page", "contact.html")},
		"one file shared":   {oneLiner("Write the page", "a.html", "site.css"), oneLiner("Write the page", "b.html", "site.css")},
		"named and listed":  {oneLiner("Write the whole bakery page in about.html"), oneLiner("Write the whole bakery page", "contact.html")},
		"folders":           {oneLiner("Write en/index.html"), oneLiner("Write fr/index.html")},
		"pages":             {oneLiner("Write the about page"), oneLiner("Write the contact page")},
		"narrower":          {oneLiner("Test the page"), oneLiner("Test the checkout page")},
		"numbers":           {oneLiner("Write chapter 1." + houseStyle), oneLiner("Write chapter 2." + houseStyle)},
		"added number":      {oneLiner("Write the spring sale newsletter"), oneLiner("Write the second spring sale newsletter")},
		"letters":           {oneLiner("Write variant A"), oneLiner("Write variant B")},
		"languages":         {worded("Translate", "Into French."+houseStyle), worded("Translate", "Into German."+houseStyle)},
		"added language":    {oneLiner("Write the bakery home page text"), oneLiner("Write the bakery home page text in Welsh")},
		"direction":         {oneLiner("Translate from Welsh to French"), oneLiner("Translate from French to Welsh")},
		"programming":       {oneLiner("Port the parser to C++"), oneLiner("Port the parser to C#")},
		"opposite verbs":    {oneLiner("Add the cookie banner."+houseStyle, "a.html"), oneLiner("Remove the cookie banner."+houseStyle, "a.html")},
		"on and off":        {oneLiner("Turn the dark theme on"), oneLiner("Turn the dark theme off")},
		"negation":          {oneLiner("Show prices on the bakery menu page"), oneLiner("Do not show prices on the bakery menu page")},
		"write and test":    {oneLiner("Write the price list", "p.py"), oneLiner("Test the price list", "p.py")},
		"tests for it":      {oneLiner("Write the parser"), oneLiner("Write tests for the parser")},
		"boilerplate":       {worded("Build a page", houseStyle+" Yours is the about page."), worded("Build a page", houseStyle+" Yours is the contact page.")},
		"only titles":       {worded("Header", "Build it.", "a.html"), worded("Footer", "Build it.", "a.html")},
		"numbered titles":   {worded("Chapter 1", houseStyle), worded("Chapter 2", houseStyle)},
		"same title":        {worded("Fix the bug", "The cart total ignores tax.", "a.js"), worded("Fix the bug", "The menu never closes on phones.", "a.js")},
		"Chinese pages":     {oneLiner("编写面包店网站的关于页面"), oneLiner("编写面包店网站的联系页面")},
		"Chinese numbers":   {oneLiner("撰写用户手册的第一章"), oneLiner("撰写用户手册的第二章")},
		"Japanese opposite": {oneLiner("トップページにバナーを追加する"), oneLiner("トップページのバナーを削除する")},
		"Russian pages":     {oneLiner("Напиши текст для страницы контактов"), oneLiner("Напиши текст для страницы заказов")},
		"nothing":           {{}, {}},
	})
}

func TestFoldGivesOneKeyPerName(t *testing.T) {
	for in, want := range map[string]string{
		"  Junior\u00a0 DEV\n": "junior dev",
		"ZOE\u0308":            "zoë",
		"\ufeffO’Brien":        "o'brien",
		"“Ｑａ”":                 `"qa"`,
		"Straße":               "strasse",
		"ΟΔΥΣΣΕΥΣ":             work.Fold("οδυσσευς"),
	} {
		if got := work.Fold(in); got != want {
			t.Errorf("Fold(%q) = %q, want %q", in, got, want)
		}
	}
	if work.Fold("Zoë") == work.Fold("Zoe") {
		t.Error("Fold drops accents")
	}
}

func BenchmarkRepeats(b *testing.B) {
	about := worded("Write the about page", strings.Repeat(houseStyle, 2))
	contact := worded("Write the contact page", strings.Repeat(houseStyle, 2))
	for b.Loop() {
		about.Repeats(contact)
	}
}
