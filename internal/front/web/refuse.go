package web

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"

	g "maragu.dev/gomponents"
	. "maragu.dev/gomponents/html"

	"annals/internal/problem"
)

// failure says why a part of a page cannot be shown, and gives the page the error's status.
func (v *visit) failure(heading g.Node, err error) g.Node {
	e := problem.From(err)
	v.code = v.status(e)
	return Div(Class("empty"), heading, P(ID("problem"), prose(sentence(e.Message)+" "+sentence(e.Hint))))
}

// Refuse tells a person why there is no page, and what to do. It needs no other file, since that might be refused too.
func Refuse(w http.ResponseWriter, status int, why, advice string) {
	const style = ":root{color-scheme:light dark}body{max-width:36em;margin:20vh auto;padding:0 1em;font:16px/1.5 system-ui,sans-serif}h1{font-size:22px}"
	digest := sha256.Sum256([]byte(style))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(digest[:])+"'")
	w.WriteHeader(status)
	_ = document(why, StyleEl(g.Raw(style)), Main(H1(txt(why)), P(prose(advice)), g.If(status == http.StatusNotFound, P(link("/", txt("Go to the home page")))))).Render(w) // the browser may have gone
}
