import { BenchError } from '../../shared/errors'

export function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(String(reader.result).split(',')[1] ?? '')
    reader.onerror = () => reject(new BenchError('input', `${file.name} cannot be read.`, 'Choose it again.'))
    reader.readAsDataURL(file)
  })
}
