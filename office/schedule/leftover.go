package schedule

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// CheckRequest asks about words of timing at either end of a scheduled request,
// which its author most likely meant for the schedule.
func CheckRequest(request string) error {
	p := parser{scanner: scanner{request}}
	p.clocks = []clock{{}}
	if named, err := p.zoneClause(); named || err != nil {
		return errLeftOver(scanner{request})
	}
	p.rest = request
	return cmp.Or(p.checkStart(), checkEnd(request))
}

func errLeftOver(at scanner) error {
	return fmt.Errorf("is %s about when it runs? If so, say it with the rest, as in \"every weekday at 9am London time until 5 March\". "+
		"If it is part of the request, put -- before the request", at.excerpt())
}

var (
	// alwaysTiming are words that begin no request.
	alwaysTiming = slices.Concat(exceptions[:len(exceptions)-1], beginnings[:2], endings, strings.Split(
		"unless,past,every,each,twice,once,or,and,&,during,between,before,after,only,then,again,ish,tomorrow,tonight,today,biweekly,bimonthly,"+
			"fortnightly,hourly,quarterly,yearly,annually,alternate,alternating,am,pm,o'clock,o’clock", ","))
	// fillers may stand before a word of timing.
	fillers = strings.Split("on,at,in,from,for,over,to,by,of,per,this,next,the,a,an,all,whole,half,bank,public,school,working,business,office,other,(,-,–,+", ",")
	// dayLinks may begin a request, but are about timing if a day follows.
	dayLinks = strings.Split("plus,also,as well as,as of,as from,effective,including,without,minus,no,never,save,bar,barring,omitting,aside from,just,skip", ",")
	// timeWords, after a filler, are about timing.
	timeWords = strings.Split("minute,hour,day,week,fortnight,month,quarter,year,holiday,morning,afternoon,evening,night,noon,midnight,"+
		"spring,summer,autumn,fall,winter,term,christmas,easter,time,end,start", ",")
	number = regexp.MustCompile(`(?i)^([:.]?\d+(?:st|nd|rd|th)?)`)
)

// checkStart asks about words of timing that follow the clauses. After a colon
// or a dash, whatever follows is the request.
func (p *parser) checkStart() error {
	s := p.scanner
	s.skipSpace()
	if separator.MatchString(s.rest) && !s.accept(",", ";", ".") || strings.HasPrefix(s.rest, "--") || !p.timed() {
		return nil
	}
	s.skipSpace()
	at, filled := s, false
	if s.sees(alwaysTiming...) || p.contradicts(s) || p.zone == "" && s.seesPlace() {
		return errLeftOver(at)
	}
	if linked := s; linked.accept(dayLinks...) && linked.seesDays() {
		return errLeftOver(at)
	}
	for s.accept(fillers...) {
		filled = !at.sees("the", "a", "an", "all") // "the morning news" is a request
	}
	ahead, dayList, ordinal := s, s, s
	word := strings.TrimSuffix(ahead.word(), "s")
	counted := s.match(number) != nil || filled && s.number() > 0
	switch {
	case dayList.dayList() != 0 && word != "day",
		filled && (counted || slices.Contains(timeWords, word) || s.month() != 0 || ordinal.ordinal() != 0 && ordinal.dayList() != 0),
		counted && (len(p.clocks) > 0 && p.clocks[len(p.clocks)-1].bare || s.sees("times", "x", "past") || s.month() != 0 || s.units(1).count > 0):
		return errLeftOver(at)
	}
	return nil
}

// seesDays reports whether days come next, as in "on Fridays", "tomorrow" or "bank holidays".
func (s scanner) seesDays() bool {
	for s.accept(fillers...) {
	}
	return s.sees("today", "tomorrow", "holidays") || s.dayList() != 0
}

// seesPlace reports whether a zone may be meant by what comes next, as in "Eastern" or "in New York".
func (s scanner) seesPlace() bool {
	s.accept("in")
	first, second := s.word(), s.word()
	return first != "" && first != "wake" && (zoneCalled(first) != "" || zoneCalled(first+" "+second) != "")
}

// contradicts reports whether a word such as "weekly" comes next, and the
// schedule is not so. If it is, the word describes the request.
func (p *parser) contradicts(s scanner) bool {
	oneDay := p.named != 0 && p.named&(p.named-1) == 0
	switch {
	case p.cron != "":
		return false
	case s.sees("daily", "nightly"):
		return oneDay || p.unit > days || !p.date.IsZero()
	case s.sees("weekly"):
		return !oneDay || !p.habitual && p.unit != weeks
	}
	return s.sees("monthly") && p.unit != months
}

// closing finds the places near a request's end at which a clause may begin.
var closing = regexp.MustCompile(`(?i)[\s\pZ,(]+`)

// checkEnd asks about a request that ends in a clause of a schedule.
func checkEnd(request string) error {
	const reach = 80 // bytes
	request = strings.TrimRight(request, ".!) \n")
	tail := request[max(len(request)-reach, 0):]
	for _, gap := range closing.FindAllStringIndex(tail, -1) {
		at := scanner{tail[gap[1]:]}
		p := parser{scanner: at}
		p.clocks = []clock{{}}
		clauses := []func() (bool, error){p.exceptClause, p.zoneClause}
		switch {
		case at.sees(endings...):
			clauses = append(clauses, p.endClause)
		case at.sees("starting", "beginning"):
			clauses = append(clauses, p.startClause)
		case at.sees("every"):
			clauses = append(clauses, p.cadenceClause, p.daysClause)
		case at.sees("on", "only", "weekdays"):
			clauses = append(clauses, func() (bool, error) { // not "the figures on Monday", nor "compare weekends with weekdays"
				read, err := p.daysClause()
				return read && p.habitual && (p.on || strings.Contains(strings.ToLower(at.rest), "only")), err
			})
		case p.accept(exceptions...):
			if p.seesDays() && strings.HasSuffix(strings.ToLower(p.rest), "holidays") {
				return errLeftOver(at)
			}
			p.scanner = at
		case p.accept("and again at", "and at", "again at"):
			p.clocks, clauses = nil, []func() (bool, error){p.timesClause}
		}
		before := p
		for _, clause := range clauses {
			p = before
			if read, _ := clause(); read && p.rest == "" {
				return errLeftOver(at)
			}
		}
	}
	return nil
}
