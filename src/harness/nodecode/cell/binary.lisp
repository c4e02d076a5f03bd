;;;; Written by `agent-mixer install nodecode`. Runs `agent-mixer hook nodecode`: one JSON object in, one out.

(defpackage #:nodecode-agent-mixer
  (:use #:cl))

(in-package #:nodecode-agent-mixer)

(defparameter *patience-seconds* 25
  "Past the binary's own deadline.")

(defun cell-folder ()
  (asdf:system-source-directory "nodecode-agent-mixer"))

(defun recorded-paths (name)
  "The paths in a file of the installer's. It is read each time, so a new install needs no restart."
  (uiop:read-file-lines (merge-pathnames name (cell-folder)) :external-format :utf-8))

(defun check-reach (path)
  "Nodecode's jail hides the home folder. Without its folders, Mixer would go by the default dials."
  (unless (probe-file (uiop:parse-native-namestring path))
    (error "~a is missing, or hidden by the jail (`nodecode sandbox allow` lets it in)" path)))

(defun send (&rest pairs)
  "The reply to a payload, as a hash table. A pair whose value is NIL is left out. Signals if there is no reply."
  (let* ((program (first (recorded-paths "binary-path")))
         (fields (loop for (key value) on pairs by #'cddr when value append (list key value)))
         (payload (nlk:encode-json-object (apply #'nlk:make-json-object fields))))
    (mapc #'check-reach (cons program (recorded-paths "store-paths")))
    (multiple-value-bind (output complaint status)
        (nlk:run-bounded (list program "hook" "nodecode") :input payload :seconds *patience-seconds*)
      (unless (eql status 0)
        (error "~a ended with ~(~a~): ~a" program status (string-trim '(#\Newline) (or complaint ""))))
      (let ((reply (ignore-errors (nlk:decode-json output))))
        (unless (member (nlk:json-value reply :string "verdict") '("silent" "ask" "deny") :test #'equal)
          (error "~a gave an answer that the cell cannot read" program))
        reply))))

(defun breakdown (condition)
  "What went wrong, and the two ways out."
  (format nil "Agent Mixer: ~a. No tool runs meanwhile. Run `agent-mixer doctor`, or delete ~a and restart Nodecode."
          condition (uiop:native-namestring (cell-folder))))
