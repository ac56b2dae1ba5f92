package web

import ()

import ()

import ()

func searchPage(v *visit) (screen, error) {
	return screen{redirect: href("/ledger", "q", v.param("q"))}, nil
}
