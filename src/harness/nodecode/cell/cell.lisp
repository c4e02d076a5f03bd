;;;; Written by `agent-mixer install nodecode`. It decides nothing: each event goes to the binary.

(in-package #:nodecode-agent-mixer)

(nlk:define-peripheral agent-mixer :not-running t)

(defparameter *key* "nodecode-agent-mixer")
(defparameter *ask-seconds* 300)

(defun shared-table ()
  (make-hash-table :test #'equal :synchronized t))

(defvar *working* (shared-table) "The sessions that are in a turn.")
(defvar *main-sessions* (shared-table) "The person's session, by the id of each fork that works for it.")
(defvar *untold* (shared-table) "By session, what the model is told with its next request.")
(defvar *calls* (list 0) "Counts the calls, for their ids.")
(defvar *unhooked* nil "Why a function that writes could not be hooked, if one could not.")
(defvar *within-call* nil "True inside a function that has been judged, whose own steps are not judged again.")

;;; Events

(defun relay (session event &rest pairs)
  "Sends an event, passes on the reply's messages, and returns the reply."
  (let* ((*within-call* t)
         (main (gethash session *main-sessions*))
         (reply (apply #'send "hook_event_name" event
                       "session_id" (or main session)
                       "agent" (if main "subagent" "main")
                       "root" (nlk:find-session-cwd session)
                       (if (member "cwd" pairs :test #'equal)
                           pairs
                           (list* "cwd" (nlk:find-session-cwd session) pairs))))
         (for-model (gethash "for_model" reply))
         (for-person (gethash "for_person" reply)))
    (when for-model
      (sb-ext:with-locked-hash-table (*untold*)
        (push for-model (gethash session *untold*))))
    ;; Pop-ups are off by default, and only a notice with a key stays.
    (when for-person
      (nle:notice for-person :key *key*))
    reply))

(defun tell (session event &rest pairs)
  "Sends an event that there is no way to block."
  (handler-case (apply #'relay session event pairs)
    (error (condition)
      (nle:notice (breakdown condition) :level :error :key *key*))))

(defun prompt-of (turn-id)
  (ignore-errors
   (nlk:json-value (nlk:events :turn-id turn-id :kind "turn.started" :as :payload) :string "input")))

(defun start-turn (session turn-id)
  ;; A session that the person branched off has a parent too, but one that is at rest.
  (let ((parent (getf (nle:turn) :parent)))
    (when (gethash parent *working*)
      (setf (gethash session *main-sessions*) (gethash parent *main-sessions* parent))))
  (setf (gethash session *working*) t)
  (unless (gethash session *main-sessions*)
    (nle:notice nil :key *key*))
  (tell session "pre_llm_call" "turn_id" turn-id "prompt" (prompt-of turn-id)))

(defun on-round (op next)
  (let ((session (getf op :session-id))
        (turn (getf op :turn)))
    (when (and session turn)
      (when (eql 0 (getf op :round))
        (start-turn session (nlk:durable-turn-turn-id turn)))
      (let ((messages (sb-ext:with-locked-hash-table (*untold*)
                        (prog1 (gethash session *untold*) (remhash session *untold*)))))
        (when messages
          (nlk:record-turn-context-prompt turn :text (format nil "~{~a~^~%~}" (reverse messages)))))))
  (funcall next op))

(defun on-frame (op next)
  (prog1 (funcall next op)
    (when (and (member (nlk:frame-fact op) '("turn.completed" "turn.failed" "turn.cancelled") :test #'equal)
               (remhash (getf op :session-id) *working*))
      (tell (getf op :session-id) "on_session_end"))))

(defun on-command (words session)
  (if (nle:turn)
      "Agent Mixer: only the person turns the dials."
      (handler-case (let ((reply (relay session "command" "words" (or words ""))))
                      (or (gethash "answer" reply) (gethash "for_person" reply)))
        (error (condition) (breakdown condition)))))

;;; Calls

(defun ask (session id tool reply)
  "Puts an ask to the person. Returns NIL for a yes, else what the model is told."
  (let* ((card (find-symbol "ASK-OPERATOR" '#:nodecode.evolved))
         (lasting (if (member tool '("write-file" "edit" "delete-file") :test #'equal)
                      "Allow this file"
                      "Allow this command"))
         ;; Older cores have no card.
         (answer (and card (fboundp card)
                      (funcall card "Allow this call?" :detail (gethash "notice" reply)
                                                       :choices (list "Allow once" lasting "Deny")
                                                       :seconds *ask-seconds*))))
    (cond ((equal answer "Allow once") nil)
          ((equal answer lasting) (tell session "call_allowed" "tool_use_id" id) nil)
          (t (format nil "~a ~:[Nobody is there to say yes.~;The person said no.~]" (gethash "reason" reply) answer)))))

(defun refusal (session id tool input folder)
  "NIL if the call may run, else what the model is told."
  (handler-case
      (let* ((reply (relay session "pre_tool_call" "tool_name" tool "tool_use_id" id "tool_input" input
                           "cwd" (or folder (nlk:find-session-cwd session))))
             (verdict (gethash "verdict" reply)))
        (when *unhooked*
          (error "~a" *unhooked*))
        (cond ((equal verdict "deny") (gethash "reason" reply))
              ((equal verdict "ask") (ask session id tool reply))))
    (error (condition) (breakdown condition))))

(defun call-judged (tool input run refuse &key folder (goes-on (constantly nil)))
  "Calls RUN if the binary lets this call through, else REFUSE with the reason. Then reports the call."
  (let ((session (getf (nle:turn) :session-id)))
    (unless session
      (return-from call-judged (funcall run)))
    (let* ((id (format nil "~d-~d" (get-universal-time) (sb-ext:atomic-incf (car *calls*))))
           (status "blocked")
           (results '()))
      (unwind-protect
           (let ((reason (refusal session id tool input folder)))
             (cond (reason (funcall refuse reason))
                   (t (setf status "error"
                            results (multiple-value-list (funcall run))
                            status "ok")
                      (values-list results))))
        (tell session "post_tool_call" "tool_name" tool "tool_use_id" id "status" status
              "background" (and (funcall goes-on (first results)) t))))))

(defun on-tool (op next)
  (call-judged (getf op :name) (getf op :arguments)
               (lambda () (funcall next op))
               (lambda (reason) (nle:failure (format nil "ERROR: ~a" reason)))
               :goes-on (lambda (result) (and (stringp result) (search "\"eval_id\"" result)))))

(defun call-function (name next arguments pairs &key folder)
  "Judges a function that a form has called. A refusal is an error, which ends the form."
  (if *within-call*
      (apply next arguments)
      (call-judged name (apply #'nlk:make-json-object pairs)
                   (lambda () (let ((*within-call* t)) (apply next arguments)))
                   (lambda (reason) (error "~a" reason))
                   :folder folder)))

(defun session-folder ()
  (let ((folder (nlk:find-session-cwd (getf (nle:turn) :session-id))))
    (if folder (uiop:ensure-directory-pathname folder) *default-pathname-defaults*)))

(defun located (path &optional (folder (session-folder)))
  "The file that Lisp takes PATH for, which has its own rules for `~` and backslashes."
  (uiop:native-namestring (merge-pathnames path folder)))

(defun on-write-file (next path text &rest more)
  (call-function "write-file" next (list* path text more) (list "path" (located path) "content" text)))

(defun on-edit (next path old new &rest more)
  (call-function "edit" next (list* path old new more) (list "path" (located path) "old" old "new" new)))

(defun on-look (next path &rest more)
  (call-function "look" next (cons path more) (list "path" (located path))))

(defun on-sh (next command &rest keys)
  (let ((directory (getf keys :directory)))
    (call-function "sh" next (cons command keys)
                   (if (listp command) (list "argv" (map 'vector #'princ-to-string command)) (list "command" command))
                   :folder (and directory (located directory *default-pathname-defaults*)))))

(defun on-delete-file (next path)
  "Nodecode deletes files of its own with this too, so it is judged only inside the session's folder."
  (let ((file (and (nle:turn) (not (streamp path)) (located path *default-pathname-defaults*))))
    (if (and file (uiop:string-prefix-p (uiop:native-namestring (session-folder)) file))
        (call-function "delete-file" next (list path) (list "path" file))
        (funcall next path))))

(defun hook-function (name advice &key needed)
  "A cell whose start fails has no hooks at all. So a failure is kept, and refuses each call instead."
  (handler-case (let ((symbol (find-symbol name '#:nodecode.evolved)))
                  (unless (and symbol (fboundp symbol))
                    (error "it has no such function"))
                  (nle:hook symbol *key* advice)
                  (nle:on-stop (lambda () (nle:unhook symbol *key*))))
    (error (condition)
      (when needed
        (setf *unhooked* (format nil "this Nodecode's `~(~a~)` cannot be hooked (~a)" name condition))))))

(defun start ()
  (setf *unhooked* nil)
  (hook-function "WRITE-FILE" #'on-write-file :needed t)
  (hook-function "EDIT" #'on-edit :needed t)
  (hook-function "SH" #'on-sh :needed t)
  (hook-function "LOOK" #'on-look)
  (hook-function "DELETE-FILE" #'on-delete-file)
  (nle:on-stop (lambda () (nle:notice nil :key *key*))))

(nle:define-cell agent-mixer
  (:section ("agent-mixer")
    (:guide "It has no settings here. /mixer shows and turns its dials."))
  (:hook :tool #'on-tool)
  (:hook :round #'on-round)
  (:hook :frame #'on-frame)
  (:command "mixer" 'on-command :description "Show or turn Agent Mixer's dials" :argument-hint "[WORDS]")
  (:start #'start))
