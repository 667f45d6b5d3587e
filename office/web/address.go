package web

import (
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Public reports whether an IP address is on the public internet: not loopback,
// private, link-local, reserved, or an IPv6 form of one of those.
func Public(ip netip.Addr) bool {
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(ip) }
	if within("64:ff9b::/96") { // how an IPv6-only network reaches IPv4
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	ip = ip.Unmap()
	if !ip.IsGlobalUnicast() || ip.IsPrivate() || ip.Is6() && !within("2000::/3") {
		return false
	}
	return !slices.ContainsFunc([]string{
		"0.0.0.0/8", "240.0.0.0/4", "192.0.0.0/24", "192.88.99.0/24", "2001::/23", // reserved
		"100.64.0.0/10", "198.18.0.0/15", // carriers' and test networks
		"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32", "3fff::/20", // documentation
		"2002::/16",        // tunnels to any IPv4 address
		"168.63.129.16/32", // Azure's host services
	}, within)
}

// inProse matches an address with its scheme, or a host that starts with "www."
// or has an ending that is not also a file's.
var inProse = regexp.MustCompile(`(?i)(?:https?://|\bwww\.)` + addressRune + `+|` +
	`(?:^|[\s(“"])(?:[a-z0-9-]+\.)+(?:com|org|net|io|dev|edu|gov)\b(?:[./]` + addressRune + `*)?`)

const addressRune = "[^\\s\\pZ<>\"`|\\\\“”‘’«»…，。、；：！？（）「」]"

// Addresses returns the web addresses in prose, each once, without the
// punctuation around them. One typed with no scheme is taken to be https.
func Addresses(text string) []string {
	var found []string
	for _, match := range inProse.FindAllString(strings.ReplaceAll(text, "](", "] ("), -1) {
		address := trimPunctuation(strings.TrimLeft(match, " \t\r\n\f(“\""))
		if scheme, _, _ := strings.Cut(strings.ToLower(address), "://"); scheme != "http" && scheme != "https" {
			address = "https://" + address
		}
		if _, err := parseAddress(address); err == nil {
			found = append(found, address)
		}
	}
	return distinct(found)
}

// trimPunctuation drops what ends a sentence, and brackets that the address did not open.
func trimPunctuation(address string) string {
	round := strings.Count(address, ")") - strings.Count(address, "(")
	square := strings.Count(address, "]") - strings.Count(address, "[")
	for {
		address = strings.TrimRight(address, ".,;:!?*'")
		switch {
		case round > 0 && strings.HasSuffix(address, ")"):
			round--
		case square > 0 && strings.HasSuffix(address, "]"):
			square--
		default:
			return address
		}
		address = address[:len(address)-1]
	}
}

func distinct(list []string) []string {
	seen := make(map[string]bool, len(list))
	return slices.DeleteFunc(list, func(item string) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// Allowed reports whether address is one of those given. The two may differ in
// the host's letter case, a default port, a fragment and a final slash, and
// https may stand for http. Any other difference could carry data.
func Allowed(address string, given []string) bool {
	want, err := parseAddress(address)
	if err != nil {
		return false
	}
	path := func(u *url.URL) string { return strings.TrimSuffix(u.EscapedPath(), "/") }
	return slices.ContainsFunc(given, func(one string) bool {
		have, err := parseAddress(one)
		return err == nil && (want.Scheme == have.Scheme || want.Scheme == "https") &&
			want.Host == have.Host && path(want) == path(have) && want.RawQuery == have.RawQuery
	})
}

// parseAddress reads a web address, in the form in which it is compared and sent.
func parseAddress(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, errors.New("it must be a whole address that starts with https:// or http://")
	}
	if u.User != nil {
		return nil, errors.New("it must not hold a user name or password")
	}
	usualPort := ":443"
	if u.Scheme == "http" {
		usualPort = ":80"
	}
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
	u.Fragment, u.RawFragment, u.ForceQuery = "", "", false
	return u, nil
}
