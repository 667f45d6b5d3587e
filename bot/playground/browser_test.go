package playground_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/google/go-cmp/cmp"
	"github.com/slack-go/slack"
)

var screenshots = flag.String("screenshots", "", "a directory in which to save each screen")

type step = chromedp.Action[chromedp.Void]

// A browser is headless Chromium on the playground.
type browser struct {
	*app
	tab context.Context
}

func openBrowser(t *testing.T) *browser {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("needs chromium on the PATH")
	}
	a := startApp(t)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, stop := chromedp.NewExecAllocator(a.ctx, options...)
	t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	a.check(chromedp.Do(tab)) // the first use starts the browser, which lives as long as that context
	b := &browser{a, tab}
	b.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(a.address))
	return b
}

func (b *browser) do(steps ...step) {
	b.t.Helper()
	for i, s := range steps {
		ctx, cancel := context.WithTimeout(b.tab, 30*time.Second)
		err := chromedp.Do(ctx, s)
		cancel()
		if err != nil {
			b.look("failure")
			b.t.Fatalf("step %d: %v", i+1, err)
		}
	}
}

func (b *browser) equal(got, want any) {
	b.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		b.t.Errorf("(-want +got)\n%s", diff)
	}
}

func (b *browser) eval(script string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.tab, chromedp.Evaluate[string]("String("+script+")"))
	b.check(err)
	return value
}

// look checks that nothing sticks out sideways, and saves the screen if asked to.
func (b *browser) look(name string) {
	b.t.Helper()
	b.equal(b.eval(`[...document.querySelectorAll("html, .scroll, dialog")].some(e => e.scrollWidth > e.clientWidth)`), "false")
	if *screenshots != "" {
		picture, err := chromedp.Run(b.tab, chromedp.CaptureScreenshot())
		b.check(err)
		b.check(os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600))
	}
}

func showing(text string) chromedp.Search {
	return chromedp.Search(fmt.Sprintf(`//body//*[text()[contains(., %q)]]`, text))
}

func see(text string) step            { return chromedp.WaitVisible(showing(text)) }
func click(css chromedp.CSS) step     { return chromedp.Click(css) }
func field(block string) chromedp.CSS { return chromedp.CSS(`[name="input:` + block + `"]`) }

func press(label string) step {
	return chromedp.Click(chromedp.Search(fmt.Sprintf(`//button[normalize-space() = %q]`, label)))
}

func TestInABrowser(t *testing.T) {
	b := openBrowser(t)
	photo := filepath.Join(t.TempDir(), "photo.png")
	b.check(os.WriteFile(photo, picture(), 0o600))

	b.do(click(".suggestion"))
	b.look("start")
	b.do(chromedp.KeyEvent("\r"), see("Taken: assign a site for my bakery"))
	b.useTheBoard()
	_, err := chromedp.RunResponse(b.tab, click(".replies"))
	b.check(err)
	b.do(see("here is the plan"))
	b.look("thread")
	b.fillTheForm(photo)

	b.do(press("Approve"), see("index.html"), chromedp.WaitVisible(chromedp.CSS("#thread .file")))
	b.equal(pressed(b.next()), "approve")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("aside [type=file]"), []string{photo}),
		chromedp.SendKeys(chromedp.CSS("aside textarea"), "Make it <green>\r"), chromedp.WaitVisible(chromedp.CSS("#thread .reactions")))
	thread := b.sim.General.Messages()[0].Thread()
	b.equal(thread[len(thread)-1].String(), "Make it <green>\n(file photo.png)")
	b.equal(b.eval("document.title"), "Deskforce playground")
	b.post(b.sim.Admin.DM().ID, slack.MsgOptionText("Hello", false))
	b.do(chromedp.WaitVisible(chromedp.CSS(`.unread[href="/?c=D0ANA"]`)))
	b.look("files")

	b.do(chromedp.EmulateViewport(375, 700))
	b.look("phone-thread")
	b.do(press("Edit"), see("Edit the plan"))
	b.next()
	b.look("phone-form")
	b.do(press("Close"), chromedp.WaitNotPresent(chromedp.CSS("dialog[open]")))
	b.do(click(`[href="/?c=home"]`), click(".home summary"))
	b.look("phone-home")
	b.do(press("Rename"))
	b.equal(b.next().View.Type, slack.VTHomeTab)
}

func (b *browser) useTheBoard() {
	b.do(press("Cancel"), see("Cancel this request?"))
	b.look("confirm")
	b.do(press("Keep going"), click(".section summary"), press("Pause"))
	b.equal(b.next().ActionCallback.BlockActions[0].SelectedOption.Value, "pause")
	b.do(press("Cancel"), press("Stop work"))
	b.equal(pressed(b.next()), "cancel")
	b.do(chromedp.SendKeys(chromedp.CSS(".actions select"), "L"))
	b.equal(b.next().ActionCallback.BlockActions[0].SelectedOption.Value, "leo")
	b.do(click(".more summary"), press("Give to Deskforce"))
	b.equal(b.next().CallbackID, "assign_message")
}

func (b *browser) fillTheForm(photo string) {
	b.do(press("Edit"), press("Save"), see("Please complete this required field."))
	b.equal(pressed(b.next()), "edit")
	b.do(click(`[value=plan]`), click(`[value=check]`), click(`[value=large]`), click(`[value=C0LEADS]`),
		chromedp.SendKeys(field("client"), "Ben"), chromedp.SetUploadFiles(field("photo"), []string{photo}),
		chromedp.SendKeys(field("name"), "Ma"))

	// An update in the middle of a word takes neither the text nor the cursor.
	open, _ := b.sim.Admin.Modal()
	_, err := b.api.UpdateView(b.form("Updated meanwhile"), "", "", open.ID)
	b.check(err)
	b.do(see("Updated meanwhile"), chromedp.KeyEvent("ya"), press("Add step"), see("Step added"))
	b.equal(b.next().View.State.Values["name"]["a"].Value, "Maya")

	b.do(press("Save"), see("That name is taken."))
	b.next()
	b.look("form")
	b.do(chromedp.SendKeys(field("name"), "2"), press("Save"), chromedp.WaitNotPresent(chromedp.CSS("dialog[open]")))
	got := b.next().View.State.Values
	b.equal([]any{
		got["brief"]["a"].Value, got["budget"]["a"].Value, got["role"]["a"].SelectedOption.Value,
		len(got["options"]["a"].SelectedOptions), got["options"]["a"].SelectedOptions[0].Value, got["size"]["a"].SelectedOption.Value,
		got["client"]["a"].SelectedUser, got["channels"]["a"].SelectedConversations,
		got["day"]["a"].SelectedDate, got["time"]["a"].SelectedTime, got["photo"]["a"].Files[0].Name,
	}, []any{"\nTwo pages", "2", "qa", 1, "check", "large", "U0BEN", []string{"C0LEADS"}, "2027-01-04", "09:00", "photo.png"})
}
