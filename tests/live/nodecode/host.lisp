;;;; The functions of Nodecode's that the cell uses, with the names, arguments and results that its source gives them.

(defpackage #:nodecode.kernel
  (:nicknames #:nlk)
  (:use #:cl)
  (:export #:decode-json #:define-peripheral #:durable-turn-turn-id #:encode-json-object #:events #:find-session-cwd
           #:frame-fact #:json-value #:make-json-object #:record-turn-context-prompt #:run-bounded))

(defpackage #:nodecode.evolved
  (:nicknames #:nle)
  (:use #:cl #:nodecode.kernel)
  (:export #:define-cell #:failure #:hook #:notice #:on-stop #:turn #:unhook))

(in-package #:nodecode.evolved)

(defstruct (durable-turn (:conc-name turn-)) id session parent input told)

(defvar *turn* nil)
(defvar *turns* '())
(defvar *folder* (uiop:native-namestring (uiop:getcwd)))
(defvar *hooks* (make-hash-table))
(defvar *commands* '())
(defvar *stops* '())
(defvar *notices* '() "Those that stand, by key.")
(defvar *cards* '())
(defvar *answers* '() "What the person will answer to the next cards.")

(defun make-json-object (&rest pairs)
  (alexandria:plist-hash-table pairs :test #'equal))

(defun encode-json-object (object)
  (with-output-to-string (stream) (yason:encode object stream)))

(defun decode-json (text)
  (yason:parse text))

(defun json-value (object type key)
  (let ((value (and (hash-table-p object) (gethash key object))))
    (and (typep value (ecase type (:string 'string))) value)))

(defun run-bounded (argv &key seconds input)
  (with-input-from-string (stream input)
    (uiop:run-program (list* "timeout" (princ-to-string seconds) argv)
                      :input stream :output :string :error-output :string :ignore-error-status t)))

(defun find-session-cwd (session)
  (and session *folder*))

(defun durable-turn-turn-id (turn)
  (turn-id turn))

(defun events (&key turn-id kind as)
  (assert (and (equal kind "turn.started") (eq as :payload)))
  (make-json-object "input" (turn-input (find turn-id *turns* :key #'turn-id :test #'equal))))

(defun record-turn-context-prompt (turn &key text)
  (push text (turn-told turn)))

(defun frame-fact (op)
  (getf op :payload))

(defun turn ()
  (and *turn* (list :session-id (turn-session *turn*) :turn-id (turn-id *turn*) :parent (turn-parent *turn*))))

(defun failure (text)
  text)

(defun notice (text &key level key)
  (declare (ignore level))
  (when key
    (setf *notices* (remove key *notices* :key #'car :test #'equal))
    (when text (push (cons key text) *notices*))))

(defun ask-operator (title &key choices detail seconds)
  (declare (ignore title seconds))
  (push (make-json-object "detail" detail "choices" choices) *cards*)
  (if *answers* (values (pop *answers*) :answered) (values nil :nobody)))

(defun hook (name key function)
  (check-type key string)
  (check-type function function)
  (if (keywordp name)
      (setf (gethash name *hooks*) function)
      (sb-int:encapsulate name 'hook function)))

(defun unhook (name key)
  (check-type key string)
  (if (keywordp name) (remhash name *hooks*) (sb-int:unencapsulate name 'hook)))

(defun call-hooked (point op next)
  (let ((function (gethash point *hooks*)))
    (if function (funcall function op next) (funcall next op))))

(defun on-stop (function)
  (push function *stops*))

(defmacro define-peripheral (name &key not-running)
  (declare (ignore name not-running)))

(defmacro define-cell (name &body clauses)
  (assert (assoc :section clauses))
  `(defun ,(intern "START-CELL" (symbol-package name)) ()
     ,@(loop for (head first second) in clauses
             collect (ecase head
                       (:section nil)
                       (:hook `(hook ,first "cell" ,second))
                       (:command `(push (cons ,first ,second) *commands*))
                       (:start `(funcall ,first))))))

;;; What a form can call

(defun write-file (path text)
  (let ((file (ensure-directories-exist (merge-pathnames path *folder*))))
    (alexandria:write-string-into-file text file :if-exists :supersede)
    (format nil "wrote ~a" file)))

(defun edit (path old new)
  (let* ((file (merge-pathnames path *folder*))
         (text (uiop:read-file-string file))
         (start (or (search old text) (error "~a does not contain OLD" file))))
    (alexandria:write-string-into-file (uiop:strcat (subseq text 0 start) new (subseq text (+ start (length old))))
                                       file :if-exists :supersede)
    (format nil "edited ~a" file)))

(defun sh (command &key directory timeout)
  (declare (ignore timeout))
  (multiple-value-bind (output complaint status)
      (uiop:run-program command :directory (or directory *folder*) :output :string :error-output :output
                                :ignore-error-status t)
    (declare (ignore complaint))
    (values output status)))
