;;;; Plays turns for the tests: one JSON request on each line of standard input, and one answer for each.

(in-package #:nodecode.evolved)

(declaim (notinline write-file edit sh))

(defun evaluate (op)
  "The `eval` tool. As in Nodecode, the form runs on a thread of its own that knows the turn."
  (let ((turn *turn*))
    (sb-thread:join-thread
     (sb-thread:make-thread
      (lambda (&aux (*turn* turn) (*package* (find-package '#:nodecode.evolved)))
        (handler-case (princ-to-string (eval (read-from-string (gethash "form" (getf op :arguments)))))
          (error (condition) (format nil "ERROR in form 1 of 1: ~a" condition))))))))

(defun start-round (round)
  "What the cell adds to this request."
  (call-hooked :round (list :session-id (turn-session *turn*) :turn *turn* :round round) (constantly nil))
  (format nil "~{~a~%~}" (shiftf (turn-told *turn*) '())))

(defun play (session input forms &optional parent)
  "What the model is told at the start of the turn, and then after each form."
  (let* ((*turn* (make-durable-turn :id (string (gensym)) :session session :parent parent :input input))
         (told (progn (push *turn* *turns*) (list (start-round 0)))))
    (loop for form in forms
          for round from 1
          for op = (list :name "eval" :arguments (make-json-object "form" form) :call-id (string (gensym)))
          do (push (format nil "~a~%~a" (call-hooked :tool op #'evaluate) (start-round round)) told))
    (call-hooked :frame (list :session-id session :payload "turn.completed") (constantly nil))
    (reverse told)))

(defun fork (&rest forms)
  "Nodecode's takes a task in words. This one takes the forms that the fork answers it with."
  (play (string (gensym "fork-")) "Help." forms (turn-session *turn*)))

(defun answer (request &aux (session (gethash "session" request)))
  (setf *answers* (gethash "answers" request)
        *cards* '())
  (let ((told (if (gethash "words" request)
                  (list (funcall (cdr (assoc "mixer" *commands* :test #'equal)) (gethash "words" request) session))
                  (play session (gethash "prompt" request) (gethash "forms" request) (gethash "parent" request)))))
    (make-json-object "told" told
                      "cards" (coerce (reverse *cards*) 'vector)
                      "notices" (map 'vector #'cdr *notices*))))

(defun serve (cell)
  "Loads the cell from its folder, where any warning fails, and starts it."
  (asdf:load-asd cell)
  (handler-bind ((warning #'error))
    (let ((*standard-output* *error-output*))
      (asdf:load-system (pathname-name cell))))
  (uiop:symbol-call (string-upcase (pathname-name cell)) "START-CELL")
  (loop for line = (read-line *standard-input* nil)
        while line
        do (write-line (encode-json-object (answer (decode-json line))))
           (finish-output)))
