package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"deskforce/bot/slacksim"
	"deskforce/cmd/deskforce/sample"
)

var screenshots = flag.String("screenshots", "", "a directory in which to save each screen of the sample")

type printed chan string

func (p printed) Write(text []byte) (int, error) {
	p <- string(text)
	return len(text), nil
}

// startTrial runs a trial until the test ends, and then checks that its data is gone.
func startTrial(t *testing.T, settings map[string]string) (address string) {
	t.Helper()
	out, ended := make(printed), make(chan error, 1)
	go func() { ended <- trial{out: out, logs: t.Output()}.run(t.Context(), lookUp(settings)) }()
	select {
	case err := <-ended:
		t.Fatal(err)
	case text := <-out:
		data := filepath.Dir(regexp.MustCompile(`Files go to (.+) until`).FindStringSubmatch(text)[1])
		address = regexp.MustCompile(`http://127\.0\.0\.1:\S+`).FindString(text)
		t.Cleanup(func() {
			err := <-ended
			if _, left := os.Stat(data); err != nil || left == nil {
				t.Errorf("the trial ended with %v, and its data with %v", err, left)
			}
		})
	}
	return address
}

func TestATrialUsesTheModelButNeitherTheSlackNorTheDataThatAreSetUp(t *testing.T) {
	sim, settings := workingSettings(t, slacksim.Options{})
	jar, _ := cookiejar.New(nil)
	response, err := (&http.Client{Jar: jar}).Get(startTrial(t, settings))
	must(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	must(t, err)
	has(t, string(page), "calls to custom/scripted are billed")
	if files, _ := os.ReadDir(settings["DESKFORCE_DATA"]); len(files)+len(sim.Calls()) > 0 {
		t.Errorf("it made %v, and called %v", files, sim.Calls())
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func has(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

type step = chromedp.Action[chromedp.Void]

type browser struct {
	t   *testing.T
	tab context.Context
}

func openBrowser(t *testing.T) browser {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("needs chromium on the PATH")
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WSURLReadTimeout(time.Minute))...)
	t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	must(t, chromedp.Do(tab, chromedp.EmulateViewport(1280, 860)))
	return browser{t, tab}
}

func (b browser) do(steps ...step) {
	b.t.Helper()
	for i, s := range steps {
		ctx, cancel := context.WithTimeout(b.tab, time.Minute)
		err := chromedp.Do(ctx, s)
		if cancel(); err != nil {
			b.t.Fatalf("step %d: %v, on:\n%s", i+1, err, b.eval("document.body.innerText"))
		}
	}
}

func (b browser) eval(script string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.tab, chromedp.Evaluate[string]("String("+script+")"))
	must(b.t, err)
	return value
}

// follow opens the first link that matches a selector.
func (b browser) follow(link string) {
	b.t.Helper()
	b.do(chromedp.WaitReady(chromedp.CSS(link)))
	b.do(chromedp.Navigate(b.eval(fmt.Sprintf("document.querySelector(%q).href", link))))
}

// look checks that nothing sticks out sideways on a phone or a desktop, and saves both if asked to.
func (b browser) look(name string) {
	b.t.Helper()
	for _, width := range []int64{390, 1280} {
		b.do(chromedp.EmulateViewport(width, 860))
		b.eval(`document.querySelectorAll(".chat").forEach(e => e.scrollTop = e.scrollHeight)`)
		if b.eval(`[...document.querySelectorAll("html, .scroll, dialog")].some(e => e.scrollWidth > e.clientWidth)`) != "false" {
			b.t.Errorf("%s is wider than %d", name, width)
		}
		b.save(fmt.Sprint(name, "-", width))
	}
}

func (b browser) save(name string) {
	if *screenshots != "" {
		picture, err := chromedp.Run(b.tab, chromedp.CaptureScreenshot())
		must(b.t, err)
		must(b.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600))
	}
}

func see(text string) step {
	return until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

// press clicks the last button with a label as soon as there is one, since messages are redrawn as they change.
func press(label string) step {
	return until(fmt.Sprintf(`(b => b && !b.click())([...document.querySelectorAll("button")].findLast(b => b.innerText == %q))`, label))
}

func until(condition string) step {
	return func(ctx context.Context, target *chromedp.Target) (chromedp.Void, error) {
		_, err := chromedp.Poll[bool](condition, chromedp.WithPollingTimeout(time.Minute))(ctx, target)
		return chromedp.Void{}, err
	}
}

func say(where, text string) step {
	form := where + " .composer:not([aria-busy]) "
	return chromedp.Steps(chromedp.SendKeys(chromedp.CSS(form+"textarea"), text), chromedp.Click(chromedp.CSS(form+"button")))
}

func TestTheSampleInABrowser(t *testing.T) {
	b := openBrowser(t)
	home := startTrial(t, nil)
	b.do(chromedp.Navigate(home), see(sample.Label), see("You are Ana"), chromedp.Click(chromedp.CSS(".suggestion")))
	b.look("start")
	b.do(say("main", ""))
	b.follow(".replies")
	b.do(see("has a plan"))
	b.look("plan")
	b.do(press("Edit"), chromedp.WaitVisible(chromedp.CSS("dialog[open] textarea")))
	b.look("edit")
	b.do(press("×"), chromedp.WaitNotPresent(chromedp.CSS("dialog[open]")), press("Approve"), see("Reply in this thread"))
	b.look("question")
	b.do(say("aside", "Rosie & Rye"), see("Agreed. The split"), see("The loaf looks a little bare"))
	b.look("held")
	b.do(press("Approve"), see("Report: done"), see("Open the site"), until(`[...document.images].every(i => i.complete)`))
	b.do(see("Delivered, with a report"))
	b.look("report")
	b.eval(`[...document.querySelectorAll("#thread article")].at(-2).scrollIntoView()`)
	b.save("report-top")
	has(t, b.eval("document.body.innerText"), "✓ The page is headed “Rosie & Rye”", "✓ The stamp")

	b.follow(".file .button")
	b.look("site")
	has(t, b.eval(`[origin, document.title, getComputedStyle(document.body).backgroundColor, document.images[1].naturalWidth > 0, sign.innerText.includes("now")]`),
		"null,Rosie & Rye,rgb(251, 244, 232),true,true")

	b.do(chromedp.Navigate(home))
	for _, screen := range [][2]string{{"help", "Get the files"}, {"team", "Junior Dev"}, {"floor", "The office, just now"}, {"costs", "By model"}} {
		b.do(say("main", "/deskforce "+screen[0]), see(screen[1]), until(`[...document.images].every(i => i.complete)`))
		b.look(screen[0])
	}
	b.follow(`[href="/?c=home"]`)
	b.do(see("Templates"), until(`document.images[0]?.naturalWidth > 0`))
	b.look("home")
	b.follow(`nav [href^="/?c=D"]`)
	b.do(see("Deskforce is open"))
	b.look("greeting")
}
