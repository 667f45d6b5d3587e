package git

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing/transport"
)

// ErrSecretInAddress says that an address is not to be stored or shown.
var ErrSecretInAddress = errors.New("the address has credentials in it")

// tokenLike matches a user name that is really a token, as GitHub and Azure DevOps allow.
var tokenLike = regexp.MustCompile(`^(gh[opsur]_|github_pat_|glpat-|ATBB|ATATT|ATCTT)|[A-Za-z0-9]{32}`)

// parseURL never repeats url in an error, since it may hold a secret.
func parseURL(url string) (*transport.Endpoint, error) {
	e, err := transport.NewEndpoint(url)
	switch {
	case err != nil || url == "" || strings.ContainsFunc(url, unicode.IsControl):
		return nil, errors.New("that is not a repository's address: give an HTTPS or SSH address, or a folder")
	case e.Protocol == "file":
		return e, nil
	case e.Password != "" || tokenLike.MatchString(e.User) || strings.ContainsAny(e.Path, "?@"):
		return nil, ErrSecretInAddress
	case e.Protocol == "https", e.Protocol == "ssh", e.Protocol == "http" && isLoopback(e.Host):
		return e, nil
	}
	return nil, errors.New("that kind of address is not encrypted or not known: use HTTPS, SSH or a folder")
}

func isLoopback(host string) bool {
	return host == "localhost" || net.ParseIP(strings.Trim(host, "[]")).IsLoopback()
}

// An Address is where a remote is.
type Address struct {
	Scheme string // https, http, ssh or file
	User   string
	Host   string // in lower case, with the port if it is an unusual one for the web
	Path   string
}

// Locate takes a remote's address apart. The result is zero for one that cannot be used.
func Locate(url string) Address {
	e, err := parseURL(url)
	if err != nil {
		return Address{}
	}
	a := Address{e.Protocol, e.User, strings.ToLower(e.Host), e.Path}
	if e.Protocol != "ssh" && e.Port != 0 && e.Port != 443 {
		a.Host = fmt.Sprint(a.Host, ":", e.Port)
	}
	return a
}
