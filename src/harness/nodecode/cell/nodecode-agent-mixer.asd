;;;; Written by `agent-mixer install nodecode`.

(asdf:defsystem "nodecode-agent-mixer"
  :description "Agent Mixer's dials, timeline and undo"
  :license "MIT"
  :depends-on ("nodecode")
  :serial t
  :components ((:file "binary") (:file "cell")))
