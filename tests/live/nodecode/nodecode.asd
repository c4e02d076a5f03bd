(asdf:defsystem "nodecode"
  :description "A stand-in for the part of Nodecode that a cell sees"
  :depends-on ("yason")
  :serial t
  :components ((:file "host") (:file "turns")))
