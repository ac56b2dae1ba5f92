package main
import ("fmt";"os";"strings";"annals/internal/gate/message")
func main(){ for i,f:=range os.Args[1:]{ d,_:=os.ReadFile(f); n:=0; ls:=strings.Split(strings.TrimSpace(string(d)),"\n")
 for _,l:=range ls{ m:=message.Read(l); c:=len(m.Claims)>0&&m.Failing==0&&m.NotRun==0
 if c!=(i==0){fmt.Println(i,l,len(m.Claims),m.Failing,m.NotRun);n++}}; fmt.Println(n,"of",len(ls))}}
