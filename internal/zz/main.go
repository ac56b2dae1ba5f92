package main
import ("context";"fmt";"os";"slices";"strings";"encoding/json"
"annals/internal/agent";"annals/internal/agent/transcript";"annals/internal/provenance/session";"annals/internal/workflow/learn/detect")
func main(){
 if os.Args[1]=="dump" {
 src,_:=transcript.Open(context.Background(),os.Args[2])
 slices.SortStableFunc(src, func(a, b transcript.Source) int { return a.Started.Compare(b.Started) })
 enc:=json.NewEncoder(os.Stdout)
 for _,s:=range src{ var steps []session.Step
  s.Read(context.Background(),0,0,func(e transcript.Entry)error{
   if e.Call==nil||e.Call.Result==nil{return nil}
   r:=e.Call.Result
   for _,ed:=range e.Call.Edits{ steps=append(steps,session.Step{Kind:session.Edit,Path:strings.TrimPrefix(ed.Path,s.Dir+"/"),Change:session.Change{Origin:session.ByAgent}})}
   if e.Call.Kind==agent.CallCommand{steps=append(steps,session.Step{Kind:session.Command,Command:e.Call.Command,Output:r.Output,Exit:r.Exit,Failed:r.Failed,Unfinished:r.Unfinished})}
   return nil})
  enc.Encode(steps)}
 return}
 f,_:=os.Open(os.Args[2]); dec:=json.NewDecoder(f)
 type agg struct{ s map[int]bool; ex string; fixes []string}
 m:=map[string]*agg{}
 for n:=0;;n++{ var steps []session.Step
  if dec.Decode(&steps)!=nil{break}
  var r detect.Reader
  for i,s:=range steps{s.Number=i+1; r.Take(s)}
  for _,s:=range r.Sightings{ if s.Finding!=nil{continue}
   a:=m[s.Complaint]; if a==nil{a=&agg{s:map[int]bool{}};m[s.Complaint]=a
     k:=0
     for _,t:=range steps[s.Step-1:]{ if t.Command!=""{a.ex+=fmt.Sprintf("      %v %.130q\n",t.Failed,t.Command);k++}; if k==3{break}}}
   a.s[n]=true; if s.Fix!=nil{a.fixes=append(a.fixes,s.Fix.Failed.String()+" => "+s.Fix.Worked.String())}}
 }
 var out []string
 for k,a:=range m{ if len(a.s)>=2||len(a.fixes)>0{ o:=fmt.Sprintf("%03d %s\n",len(a.s),k); if len(a.fixes)>0{o+=fmt.Sprintf("   FIX×%d %.200s\n",len(a.fixes),a.fixes[0])}else{o+=a.ex}; out=append(out,o)}}
 slices.Sort(out);slices.Reverse(out);fmt.Print(strings.Join(out,""))
}
