package main
import ("context";"fmt";"os";"strings";"time"
"annals/internal/agent";"annals/internal/agent/transcript";"annals/internal/gate/activity";"annals/internal/gate/check";"annals/internal/gate/message")
type no struct{}
func (no) PassedSince(check.Kind, time.Time) bool     { return false }
func (no) FailedBefore(check.Failure, time.Time) bool { return false }
func main(){ turns,claims,back:=0,0,0
 for _,d:=range os.Args[1:]{ src,_:=transcript.Open(context.Background(),d)
 for _,s:=range src{ ses:=activity.Session{Content:func(string)(string,bool){return "",false}}; files:=map[string]string{}; last:=""; edited:=false
  stop:=func(){ if last!=""{ if edited{turns++; if len(message.Read(last).Claims)>0{claims++}}
    for _,c:=range ses.Contradictions(last,no{}){back++;fmt.Println(s.Session[:8],c.Cause,c.Message)}}; last="";edited=false}
  s.Read(context.Background(),0,0,func(e transcript.Entry)error{
   add:=func(t activity.Step){t.At=e.Time;t.Call=e.ID;ses.Steps=append(ses.Steps,t)}
   switch{case e.Kind==agent.EventPrompt: stop();add(activity.Step{Kind:activity.Prompt,Text:e.Text})
   case e.Kind==agent.EventSay: last=e.Text;add(activity.Step{Kind:activity.Message,Text:e.Text})
   case e.Call!=nil: last=""; r:=e.Call.Result; if r==nil{return nil}
    if e.Call.Kind==agent.CallCommand{add(activity.Step{Kind:activity.Command,Text:e.Call.Command,Output:r.Output,Exit:r.Exit,Failed:r.Failed})}else if len(e.Call.Edits)+len(e.Call.Reads)==0{add(activity.Step{Kind:activity.Tool,Text:e.Call.Tool})}
    for _,ed:=range e.Call.Edits{ p,ok:=strings.CutPrefix(ed.Path,s.Dir+"/"); if ok&&!r.Failed{ edited=edited||check.IsCode(p); add(activity.Step{Kind:activity.Edit,Path:p,Before:files[p]+"x",After:e.ID+"x"});files[p]=e.ID}}}
   return nil}); stop()}}
 fmt.Println(turns,claims,back)}
