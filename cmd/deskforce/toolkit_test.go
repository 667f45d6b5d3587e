package main

import (
	"path/filepath"
	"testing"

	"deskforce/bot/slacksim"
)

func TestSetupOffersTheToolkitAndTheDoctorReportsIt(t *testing.T) {
	_, settings := workingSettings(t, slacksim.Options{})
	has(t, diagnosis(t, settings, true), "note  Toolkit", "run deskforce toolkit")

	var err error
	settings["PATH"], err = filepath.Abs("../../office/toolkit/testdata")
	must(t, err)
	var n newcomer
	n.out = &n.screen
	n.types("maybe", "No", "")
	s := &setup{program: n.program, setting: lookUp(settings)}
	for _, want := range []string{"installs it at any time", "The toolkit is ready", "It is installed in " + settings["DESKFORCE_DATA"]} {
		must(t, s.offerToolkit(t.Context()))
		has(t, n.screen.String(), want)
	}
	has(t, diagnosis(t, settings, true), "ok    Toolkit", "pandas")
}
