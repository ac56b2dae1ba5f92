package main

import (
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"annals/internal/front/demo"
)

// kindOf names the kind of page that a link leads to, leaving out which item, session or step it shows.
func (b tab) kindOf(u *url.URL) string {
	if id, isItem := strings.CutPrefix(u.Path, "/items/"); isItem {
		it := b.web.request(b.T, http.MethodPost, "/api/v1/show", object{"id": id})
		return at(it, "type") + " " + at(it, "status")
	}
	path := regexp.MustCompile(`/[0-9a-f]+\b`).ReplaceAllString(u.Path, "/*")
	if u.RawQuery != "" && strings.HasPrefix(path, "/why/") {
		path = "/why/*"
	}
	return path + "?" + strings.Join(slices.Sorted(maps.Keys(u.Query())), "&")
}

// crawl follows the links from the home page, to one page of each kind.
func crawl(b tab) {
	queue, seen := []string{"/"}, map[string]bool{"/?": true}
	for i := 0; i < len(queue); i++ {
		b.open(queue[i])
		page := eval[struct {
			Status   int
			Injected bool
			Links    []string
		}](b, `({Status: performance.getEntriesByType("navigation")[0].responseStatus, Injected: !!document.getElementById("injected"),
			Links: [...document.querySelectorAll("a")].map(a => new URL(a.getAttribute("href"), location).href)})`)
		if all := b.complaints(); page.Status != 200 || page.Injected || len(all) > 0 {
			b.Errorf("%s: status %d, markup let in: %t, console: %q", queue[i], page.Status, page.Injected, all)
		}
		for _, link := range page.Links {
			if seen[link] {
				continue
			}
			seen[link] = true
			u, err := url.Parse(link)
			if must(b.T, err); !strings.HasPrefix(link, b.web.origin+"/") {
				b.Errorf("%s links away, to %s", queue[i], link)
			} else if kind := b.kindOf(u); !seen[kind] {
				seen[kind], queue = true, append(queue, u.RequestURI())
			}
		}
	}
	for _, path := range []string{"/why/" + demo.File, "/ledger/recurring", "/knowledge/entities", "/gate/caught"} {
		if !slices.Contains(queue, path) {
			b.Errorf("no link leads to %s", path)
		}
	}
	b.Log(len(queue), "pages")
}
