package toolkit

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// install returns all that an install printed, and its error.
func install(t *testing.T, dir string) string {
	path, _ := filepath.Abs("testdata")
	var out strings.Builder
	err := Install(t.Context(), dir, func(name string) string { return map[string]string{"PATH": path}[name] }, &out)
	return out.String() + fmt.Sprint(err)
}

func says(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("want %q in:\n%s", want, got)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestTwoInstallsAtOnceDownloadOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "kit")
	var said [2]string
	var both sync.WaitGroup
	for i := range said {
		both.Go(func() { said[i] = install(t, dir) })
	}
	both.Wait()
	all := said[0] + said[1]
	says(t, all, "conda create --yes --prefix "+dir+"/env --override-channels --channel conda-forge python=3.13 pip pandas")
	says(t, all, "already installed")
	if got := Prefix(dir); got != dir+"/env" {
		t.Errorf("the prefix is %q", got)
	}
}

func TestAnInstallThatFailedIsNotUsedAndIsTriedAgain(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, lockName), "")
	write(t, filepath.Join(dir, "offline"), "")
	says(t, install(t, dir), "no route to the channel\nconda did not install the toolkit")
	if Prefix(dir) != "" {
		t.Error("half a toolkit is offered")
	}
	if err := os.Remove(filepath.Join(dir, "offline")); err != nil {
		t.Fatal(err)
	}
	says(t, install(t, dir), "The toolkit is ready")
}

func TestAnOldToolkitIsAddedToAndABrokenOrMovedOneReplaced(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "kit")
	install(t, dir)
	write(t, receipt(dir), environment(dir)+"\npython\n")
	says(t, install(t, dir), "conda install")

	write(t, filepath.Join(environment(dir), "broken"), "")
	says(t, install(t, dir), "conda create")

	if err := os.Rename(dir, dir+"2"); err != nil {
		t.Fatal(err)
	}
	if Prefix(dir+"2") != "" {
		t.Error("a moved toolkit is offered")
	}
	says(t, install(t, dir+"2"), "conda create")
}

func TestAFolderOfOtherFilesIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "env"), "mine")
	says(t, install(t, dir), "holds other files")
	if kept, _ := os.ReadFile(filepath.Join(dir, "env")); string(kept) != "mine" {
		t.Errorf("the file holds %q", kept)
	}
}

func TestTheInstallerIsFoundBehindAShellFunction(t *testing.T) {
	conda, _ := filepath.Abs("testdata/conda")
	found, err := Installer(func(name string) string { return map[string]string{"CONDA_EXE": conda}[name] })
	if found != conda {
		t.Errorf("found %q: %v", found, err)
	}
	_, err = Installer(func(string) string { return "" })
	says(t, fmt.Sprint(err), "none is on PATH")
}
