package schedule

import (
	"fmt"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // zones must work on hosts that have no zone files
)

// zoneNames lists, for each zone, what people call it besides its city. A name in
// capitals counts by itself, and the others before the word "time".
var zoneNames = map[string]string{
	"UTC":                 "UTC,GMT",
	"America/New_York":    "ET,EST,EDT,eastern,us eastern,east coast,nyc,boston,washington,miami,atlanta",
	"America/Chicago":     "CT,CST,CDT,central,us central,dallas,houston,austin",
	"America/Denver":      "MT,MST,MDT,mountain",
	"America/Los_Angeles": "PT,PST,PDT,pacific,us pacific,west coast,california,san francisco,sf,la,seattle",
	"America/Anchorage":   "AKST,AKDT,alaska",
	"Pacific/Honolulu":    "HST,hawaii",
	"America/Sao_Paulo":   "BRT,são paulo,brasilia",
	"Europe/London":       "BST,uk,british,british summer",
	"Europe/Dublin":       "irish,ireland",
	"Europe/Lisbon":       "WET,WEST,portugal",
	"Europe/Paris":        "CET,CEST,central european,french,france",
	"Europe/Berlin":       "german,germany,munich",
	"Europe/Athens":       "EET,EEST,eastern european",
	"Europe/Moscow":       "MSK",
	"Africa/Johannesburg": "SAST,south africa,cape town",
	"Asia/Kolkata":        "india,indian,delhi,new delhi,mumbai,bangalore,bengaluru",
	"Asia/Shanghai":       "china,beijing",
	"Asia/Singapore":      "SGT",
	"Asia/Hong_Kong":      "HKT",
	"Asia/Jerusalem":      "israel,tel aviv",
	"Asia/Seoul":          "KST,korea",
	"Asia/Tokyo":          "JST,japan",
	"Australia/Sydney":    "AEST,AEDT,AET",
	"Australia/Perth":     "AWST",
	"Pacific/Auckland":    "NZST,NZDT,NZT,new zealand,nz",
}

var (
	zonePath   = regexp.MustCompile(`(?i)^((?:africa|america|antarctica|asia|atlantic|australia|europe|indian|pacific|etc|us|canada)/[\w+/-]+)`)
	zoneOffset = regexp.MustCompile(`(?i)^((?:utc|gmt) ?([+−-]) ?(\d\d?)(:?\d\d)?)`)
	zoneWords  = regexp.MustCompile(`(?i)^((\pL+(?: \pL+){0,2}?)(?: standard| daylight)? time(?: ?zone)?)(?:$|[^\pL-])`)
	zoneShort  = regexp.MustCompile(`^(\pL{2,4})(?:$|[\s\pZ,;:.)])`)
	// otherZones are abbreviations that mean several zones, or one that is not listed.
	otherZones = regexp.MustCompile(`^(?:IST|AST|ADT|GST|NST|NDT|SST|ICT|PKT|NPT|MYT|PHT|WIB|WAT|CAT|EAT|ART|COT|CLT|TRT|IDT|ACST|ACDT)$`)
)

// zoneClause reads "PST", "London time" or "Europe/Berlin", in brackets or not.
func (p *parser) zoneClause() (found bool, err error) {
	if p.zone != "" || !p.timed() {
		return false, nil
	}
	bracket := p.accept("(")
	p.accept("in")
	if p.accept("my time", "our time", "local time") {
		return !bracket || p.accept(")"), nil
	}
	p.zone, err = p.zoneName()
	if p.zone == "" {
		return false, err
	}
	return !bracket || p.accept(")"), nil
}

// zoneName reads a zone and returns its full name, or "" if none comes next.
func (s *scanner) zoneName() (string, error) {
	unknown := func(typed string) error {
		return fmt.Errorf(`which time zone is “%s”? Name a city in it, as in "London time", or give its full name, such as Europe/London. `+
			"If it is part of the request, put a colon before that", typed)
	}
	if m := s.match(zoneOffset); m != nil {
		sign := map[bool]string{true: "-", false: "+"}[m[2] == "+"] // these zones' names have the other sign
		name := fmt.Sprintf("Etc/GMT%s%d", sign, atoi(m[3]))
		if _, err := load(name); err != nil || strings.Trim(m[4], ":0") != "" {
			return "", unknown(m[1])
		}
		return name, nil
	}
	if m := s.match(zonePath); m != nil {
		for _, name := range []string{titled(m[1]), m[1]} {
			if _, err := load(name); err == nil {
				return name, nil
			}
		}
		return "", unknown(m[1])
	}
	ahead := *s
	if m := ahead.match(zoneWords); m != nil {
		if zone := zoneCalled(m[2]); zone != "" {
			*s = ahead
			return zone, nil
		}
		if (m[2] == titled(m[2]) || !strings.Contains(m[2], " ")) && !ahead.sees("spent", "off", "by", "per", "taken", "sheets", "entries") {
			return "", unknown(m[1]) // a name, as far as can be told
		}
	}
	ahead = *s
	m := ahead.match(zoneShort)
	switch {
	case m == nil:
		return "", nil
	case otherZones.MatchString(m[1]) || m[1] == "ist":
		return "", unknown(m[1])
	case strings.EqualFold(m[1], "west") && m[1] != "WEST", strings.EqualFold(m[1], "wet") && m[1] != "WET":
		return "", nil
	}
	zone := listedZone(strings.ToUpper(m[1]))
	if zone != "" {
		*s = ahead
	}
	return zone, nil
}

func listedZone(name string) string {
	for zone, names := range zoneNames {
		if strings.Contains(","+names+",", ","+name+",") {
			return zone
		}
	}
	return ""
}

// zoneCalled returns the zone of a place or an abbreviation, or "".
func zoneCalled(place string) string {
	for _, name := range []string{strings.ToLower(place), strings.ToUpper(place)} {
		if zone := listedZone(name); zone != "" {
			return zone
		}
	}
	for _, region := range []string{"Europe", "America", "Asia", "Australia", "Africa", "Pacific", "Atlantic"} {
		name := region + "/" + titled(strings.ReplaceAll(place, " ", "_"))
		if _, err := load(name); err == nil {
			return name
		}
	}
	return ""
}

var letters = regexp.MustCompile(`[a-z]+`)

// titled writes a name as zones are written: "new_york" becomes "New_York".
func titled(name string) string {
	return letters.ReplaceAllStringFunc(strings.ToLower(name), func(word string) string { return strings.ToUpper(word[:1]) + word[1:] })
}

func load(zone string) (*time.Location, error) {
	location, err := time.LoadLocation(zone)
	if err != nil {
		return nil, fmt.Errorf("%q is not a known time zone; use a name such as Europe/Paris", zone)
	}
	return location, nil
}
