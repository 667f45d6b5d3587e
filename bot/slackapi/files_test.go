package slackapi

import (
	"net/url"
	"testing"
)

func TestFilesGoOnlyToSlackOrTheConfiguredAPI(t *testing.T) {
	w := newWorkspace(Config{APIURL: "http://sim.example:8080/api"})
	for address, want := range map[string]bool{
		"https://files.slack.com/upload/1": true, "https://files.slack-gov.com/1": true, "http://sim.example:8080/upload/1": true,
		"http://files.slack.com/1": false, "https://notslack.com/1": false, "https://slack.com.example/1": false, "http://sim.example:80/1": false,
	} {
		u, err := url.Parse(address)
		if err != nil {
			t.Fatal(err)
		}
		if w.owns(u) != want {
			t.Errorf("owns(%s) is not %v", address, want)
		}
	}
}
