package main

import (
	"testing"

	"annals/internal/hub"
)

func TestOnlyLoopbackIsServedInTheClear(t *testing.T) {
	for flags, refused := range map[serveFlags]bool{
		{listen: "127.0.0.1:7708"}:           false,
		{listen: "[::1]:7708"}:               false,
		{listen: ":7708"}:                    true,
		{listen: "hub.example.com:7708"}:     true,
		{listen: ":7708", behindProxy: true}: false,
		{listen: ":7708", cert: "cert.pem"}:  false,
	} {
		flags.cache = "cache"
		if err := flags.check(); hub.Is(err, "no_tls") != refused || err != nil && !refused { // which binds nothing
			t.Errorf("%+v: %v", flags, err)
		}
	}
}
